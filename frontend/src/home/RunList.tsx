import { Box, Button, Group, Pagination, Stack, Text, Title } from "@mantine/core";
import { IconPlus, IconSearchOff } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { useRuns } from "../api/runs";
import { ImportButton } from "../runs/ImportButton";
import { OwnerOnly } from "../session/OwnerOnly";
import { Awaited, Blank } from "../ui/Blank";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { BulkActions } from "./BulkActions";
import { Filters } from "./Filters";
import { RunTable } from "./RunTable";
import { PAGE_SIZE, useRunFilter } from "./useRunFilter";

export function RunList() {
  const filter = useRunFilter();
  const query = useRuns(filter.request);
  const [selection, setSelection] = useState<string[]>([]);
  const { runs, total = 0 } = query.data ?? {};
  // Only what can be seen is acted on.
  const selected = runs?.filter((run) => selection.includes(run.id)) ?? [];

  return (
    <Stack component="section" gap="sm">
      <Group gap="xs" align="baseline">
        <Title size="h2">Runs</Title>
        <Text c="dimmed" size="sm" flex={1}>
          {runs && count(total)}
        </Text>
        <OwnerOnly>
          <ImportButton />
          <Button component={Link} to="/launch" leftSection={<IconPlus size={16} />}>
            New run
          </Button>
        </OwnerOnly>
      </Group>
      <Panel style={{ overflow: "hidden" }}>
        <Box p="sm">
          {selected.length ? (
            <BulkActions runs={selected} onClear={() => setSelection([])} />
          ) : (
            <Filters filter={filter} />
          )}
        </Box>
        {!runs && <Awaited query={query} h={160} radius={0} />}
        {runs?.length === 0 && (
          <Blank icon={IconSearchOff} title="No run matches">
            <Button variant="default" size="xs" onClick={filter.clear}>
              Show all runs
            </Button>
          </Blank>
        )}
        {!!runs?.length && <RunTable {...{ runs, filter, selection, setSelection }} />}
      </Panel>
      <Pagination
        total={Math.ceil(total / PAGE_SIZE)}
        value={filter.page}
        onChange={filter.setPage}
        hideWithOnePage
        size="sm"
        mx="auto"
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Stack>
  );
}
