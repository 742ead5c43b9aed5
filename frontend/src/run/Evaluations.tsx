import { ActionIcon, Badge, Group, Table, VisuallyHidden } from "@mantine/core";
import { IconCamera, IconDownload, IconGitFork, IconPlayerPlay } from "@tabler/icons-react";
import { useSnapshots } from "../api/results";
import type { Run } from "../api/types";
import { urls } from "../api/urls";
import { usePlayChoice } from "../player/usePlayChoice";
import { openFork } from "../runs/Fork";
import { OwnerOnly } from "../session/OwnerOnly";
import { Awaited, Blank } from "../ui/Blank";
import { DataTable } from "../ui/DataTable";
import { count, duration, measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Evaluate } from "./Evaluate";
import classes from "./run.module.css";

export function Evaluations({ run }: { run: Run }) {
  const query = useSnapshots(run.id);
  const { setSnapshot } = usePlayChoice(run);
  const snapshots = query.data?.toReversed();
  if (!snapshots) return <Awaited query={query} h={240} />;
  if (!snapshots.length) {
    return (
      <Blank
        icon={IconCamera}
        title="No snapshots yet"
        text="The policy is tested and kept at regular points of training."
      />
    );
  }
  function play(id: number) {
    setSnapshot(String(id));
    window.scrollTo({ top: 0 });
  }
  const head = (
    <>
      <Table.Th>Snapshot</Table.Th>
      <Table.Th>Step</Table.Th>
      <Table.Th visibleFrom="sm">Episode</Table.Th>
      <Table.Th visibleFrom="sm">Time</Table.Th>
      <Table.Th>Mean return</Table.Th>
      <Table.Th>
        <VisuallyHidden>Actions</VisuallyHidden>
      </Table.Th>
    </>
  );
  return (
    <div className={classes.columns}>
      <Panel style={{ overflow: "hidden" }}>
        <DataTable
          label="Snapshots"
          head={head}
          maxHeight={520}
          stickyHeader
          highlightOnHover
          className={classes.snapshots}
        >
          {snapshots.map(({ id, step, episode, seconds, mean }) => (
            <Table.Tr key={id}>
              <Table.Td>
                #{id} {id === run.best_snapshot && <Badge ml={4}>best</Badge>}
              </Table.Td>
              <Table.Td>{count(step)}</Table.Td>
              <Table.Td visibleFrom="sm">{count(episode)}</Table.Td>
              <Table.Td visibleFrom="sm">{duration(seconds)}</Table.Td>
              <Table.Td fw={600}>{measure(mean)}</Table.Td>
              <Table.Td>
                <Group gap={2} justify="end" wrap="nowrap">
                  <ActionIcon
                    variant="subtle"
                    aria-label={`Play snapshot ${id}`}
                    onClick={() => play(id)}
                  >
                    <IconPlayerPlay size={16} />
                  </ActionIcon>
                  <OwnerOnly>
                    <ActionIcon
                      variant="subtle"
                      color="gray"
                      aria-label={`Fork from snapshot ${id}`}
                      onClick={() => openFork(run, id)}
                    >
                      <IconGitFork size={16} />
                    </ActionIcon>
                  </OwnerOnly>
                  <ActionIcon
                    variant="subtle"
                    color="gray"
                    aria-label={`Download snapshot ${id}`}
                    component="a"
                    href={urls.snapshot(run.id, String(id))}
                    download
                  >
                    <IconDownload size={16} />
                  </ActionIcon>
                </Group>
              </Table.Td>
            </Table.Tr>
          ))}
        </DataTable>
      </Panel>
      <OwnerOnly>
        <Evaluate id={run.id} snapshots={snapshots.map(({ id }) => id)} />
      </OwnerOnly>
    </div>
  );
}
