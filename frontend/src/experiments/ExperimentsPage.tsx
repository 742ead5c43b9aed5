import { Anchor, Button, Group, Stack, Table, Title } from "@mantine/core";
import { IconFlask, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { useExperiments, useSweeps } from "../api/experiments";
import { OwnerOnly } from "../session/OwnerOnly";
import { Awaited, Blank } from "../ui/Blank";
import { DataTable, headings } from "../ui/DataTable";
import { counted, dateAndTime } from "../ui/format";
import { Panel } from "../ui/Panel";
import { usePageTitle } from "../ui/usePageTitle";
import { State } from "./BatchPage";
import classes from "./experiments.module.css";
import { Lessons } from "./Lessons";

const PAGE = 50;
const MOST = 1000;

function List() {
  const [limit, setLimit] = useState(PAGE);
  const experiments = useExperiments(limit);
  const sweeps = useSweeps(limit);
  if (!experiments.data || !sweeps.data) {
    return <Awaited query={experiments.error ? experiments : sweeps} h={160} radius={0} />;
  }
  const rows = [
    ...experiments.data
      .filter(({ sweep }) => !sweep)
      .map((each) => ({
        ...each,
        path: `/experiments/${each.id}`,
        size: `${counted(each.variants, "variant")} × ${counted(each.seeds, "seed")}`,
      })),
    ...sweeps.data.map((each) => ({
      ...each,
      path: `/sweeps/${each.id}`,
      size: `Sweep of ${counted(each.planned, "trial")}`,
    })),
  ].sort((one, other) => other.created_at.localeCompare(one.created_at));
  if (!rows.length) {
    const text =
      "One run proves little. An experiment runs each variant on several seeds, and says whether the difference is more than luck.";
    return <Blank icon={IconFlask} title="No experiments yet" text={text} />;
  }
  const more = limit < MOST && Math.max(experiments.data.length, sweeps.data.length) === limit;
  return (
    <>
      <DataTable
        label="Experiments and sweeps"
        head={headings(["Name", "Status", "Size", "Launched"])}
      >
        {rows.map((row) => (
          <Table.Tr key={row.id}>
            <Table.Td>
              <Anchor component={Link} to={row.path} className={classes.name}>
                {row.name}
              </Anchor>
            </Table.Td>
            <Table.Td>
              <State batch={row} />
            </Table.Td>
            <Table.Td>{row.size}</Table.Td>
            <Table.Td c="dimmed">{dateAndTime(row.created_at)}</Table.Td>
          </Table.Tr>
        ))}
      </DataTable>
      {more && (
        <Button variant="subtle" fullWidth onClick={() => setLimit(limit + PAGE)}>
          Show older ones
        </Button>
      )}
    </>
  );
}

export function ExperimentsPage() {
  usePageTitle("Experiments");
  return (
    <Stack gap={20}>
      <Group gap="xs" justify="space-between">
        <Title>Experiments</Title>
        <OwnerOnly>
          <Group gap="xs">
            <Button component={Link} to="/launch?mode=sweep" variant="default">
              New sweep
            </Button>
            <Button
              component={Link}
              to="/launch?mode=experiment"
              leftSection={<IconPlus size={16} />}
            >
              New experiment
            </Button>
          </Group>
        </OwnerOnly>
      </Group>
      <Panel className={classes.list}>
        <List />
      </Panel>
      <OwnerOnly>
        <Lessons detail="full" />
      </OwnerOnly>
    </Stack>
  );
}
