import { type ComboboxItem, Group, NativeSelect, Pill, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import { useAlgorithms, useEnvs } from "../api/catalog";
import { STATUSES } from "../runs/StatusBadge";
import type { FilterName, RunFilterState } from "./useRunFilter";

export function Filters({ filter: { filters, set } }: { filter: RunFilterState }) {
  const envs = useEnvs().data ?? [];
  const algorithms = useAlgorithms().data ?? [];
  // The address changes a moment after a key press, too late for the caret to keep its place.
  const [typed, setTyped] = useState<string>();
  function select(name: FilterName, label: string, all: string, items: ComboboxItem[]) {
    const value = filters[name] ?? "";
    // The address may name one that no worker offers any more.
    const unlisted = value && !items.some((item) => item.value === value) ? [value] : [];
    return (
      <NativeSelect
        aria-label={label}
        data={[{ value: "", label: all }, ...unlisted, ...items]}
        value={value}
        onChange={(event) => set(name, event.target.value)}
        flex="1 1 150px"
      />
    );
  }
  return (
    <Group gap="xs" flex={1}>
      <TextInput
        type="search"
        aria-label="Search runs"
        placeholder="Search runs"
        leftSection={<IconSearch size={16} />}
        value={typed ?? filters.search ?? ""}
        onChange={({ target: { value } }) => {
          setTyped(value);
          set("search", value);
        }}
        onBlur={() => setTyped(undefined)}
        flex="6 1 150px"
      />
      {filters.tag && (
        <Pill
          size="md"
          withRemoveButton
          onRemove={() => set("tag", null)}
          removeButtonProps={{ "aria-label": "Show all tags", "aria-hidden": false, tabIndex: 0 }}
        >
          Tag: {filters.tag}
        </Pill>
      )}
      {select(
        "status",
        "Status",
        "Any status",
        Object.entries(STATUSES).map(([value, { label }]) => ({ value, label })),
      )}
      {select(
        "env",
        "Environment",
        "Any environment",
        envs.map(({ id }) => ({ value: id, label: id })),
      )}
      {select(
        "algorithm",
        "Algorithm",
        "Any algorithm",
        algorithms.map(({ id, title }) => ({ value: id, label: title })),
      )}
    </Group>
  );
}
