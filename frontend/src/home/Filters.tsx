import { type ComboboxData, Group, Pill, Select, TextInput } from "@mantine/core";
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
  const select = (name: FilterName, label: string, data: ComboboxData) => (
    <Select
      aria-label={label}
      placeholder={label}
      data={data}
      value={filters[name] ?? null}
      onChange={(value) => set(name, value)}
      searchable
      clearable
      flex="1 1 135px"
      comboboxProps={{ width: 240, position: "bottom-end" }}
    />
  );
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
        flex="6 1 170px"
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
        Object.entries(STATUSES).map(([value, { label }]) => ({ value, label })),
      )}
      {select(
        "env",
        "Environment",
        envs.map(({ id }) => id),
      )}
      {select(
        "algorithm",
        "Algorithm",
        algorithms.map(({ id, title }) => ({ value: id, label: title })),
      )}
    </Group>
  );
}
