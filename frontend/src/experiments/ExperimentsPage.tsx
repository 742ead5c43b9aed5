import { Anchor, Button, Group, Skeleton, Stack, Table, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconFlask, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { useExperiments, useSweeps } from "../api/experiments";
import { Rows } from "../compare/Details";
import { OwnerOnly } from "../session/OwnerOnly";
import { Blank, LoadFailure } from "../ui/Blank";
import { counted, dateAndTime } from "../ui/format";
import { Panel } from "../ui/Panel";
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
    const failed = [experiments, sweeps].find(({ error }) => error);
    return failed ? <LoadFailure query={failed} /> : <Skeleton h={160} radius={0} />;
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
      <Rows headings={["Name", "Status", "Size", "Launched"]}>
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
      </Rows>
      {more && (
        <Button variant="subtle" fullWidth onClick={() => setLimit(limit + PAGE)}>
          Show older ones
        </Button>
      )}
    </>
  );
}

export function ExperimentsPage() {
  useDocumentTitle("Experiments · Gymdeck");
  return (
    <Stack gap={20}>
      <Group gap="xs">
        <Title mr="auto">Experiments</Title>
        <OwnerOnly>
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
        </OwnerOnly>
      </Group>
      <Panel className={classes.list}>
        <List />
      </Panel>
      <OwnerOnly>
        <Lessons />
      </OwnerOnly>
    </Stack>
  );
}
