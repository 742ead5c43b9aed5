import { Table, Text, Tooltip } from "@mantine/core";
import type { Estimate, Judge, Summary } from "../api/types";
import { DataTable } from "../ui/DataTable";
import { ABSENT } from "../ui/format";
import classes from "./compare.module.css";
import { GroupName, useGroupColor } from "./GroupName";
import { isSpeed, judged, judgeLabel } from "./judges";
import { SeedCells, Strip } from "./Seeds";

const EXPLANATION =
  "The interquartile mean: the mean of the middle half of the seeds, so that one lucky or unlucky run does not decide.";

function Numbers({ estimate, judge }: { estimate: Estimate | null; judge: Judge }) {
  const { iqm, low, high } = estimate ?? {};
  return (
    <>
      <Table.Td ta="right" fw={600}>
        {judged(iqm, judge)}
      </Table.Td>
      <Table.Td ta="right" c="dimmed">
        {low == null ? ABSENT : `${judged(low, judge)} to ${judged(high, judge)}`}
      </Table.Td>
    </>
  );
}

export function Results({ summary: { groups, judge, ...summary } }: { summary: Summary }) {
  const colorOf = useGroupColor();
  const baselines = isSpeed(judge) ? [] : summary.baselines;
  const values = groups.map(({ runs }) =>
    runs.flatMap(({ value, counted }) => (counted && value !== null ? [value] : [])),
  );
  const all = [...values.flat(), ...baselines.flatMap(({ scores }) => Object.values(scores))];
  const scale: [number, number] = [Math.min(...all), Math.max(...all)];
  const goals = groups.some(({ solved }) => solved !== null);
  const speeds = (["solve_steps", "solve_seconds"] as const).filter((by) => goals && by !== judge);
  const head = (
    <>
      <Table.Th>Variant</Table.Th>
      <Table.Th>Seeds</Table.Th>
      <Tooltip label={EXPLANATION}>
        <Table.Th ta="right" tabIndex={0}>
          {judgeLabel(judge)} (IQM)
        </Table.Th>
      </Tooltip>
      <Table.Th ta="right">95% interval</Table.Th>
      <Table.Th className={classes.wide}>Each seed</Table.Th>
      {goals && <Table.Th ta="right">Solved</Table.Th>}
      {speeds.map((by) => (
        <Table.Th key={by} ta="right">
          {judgeLabel(by)}
        </Table.Th>
      ))}
    </>
  );
  return (
    <DataTable label="Results" head={head}>
      {groups.map((group, index) => (
        <Table.Tr key={index}>
          <Table.Td fw={600}>
            <GroupName index={index} label={group.label} />
          </Table.Td>
          <Table.Td>
            <span className={classes.seeds}>
              {group.n}
              <SeedCells runs={group.runs} judge={judge} color={colorOf(index)} />
              {group.failed > 0 && (
                <Text span inherit c="var(--mantine-color-error)">
                  {group.failed} failed
                </Text>
              )}
            </span>
          </Table.Td>
          <Numbers estimate={group.estimate} judge={judge} />
          <Table.Td className={classes.wide}>
            <Strip {...{ scale, ...group }} values={values[index] ?? []} color={colorOf(index)} />
          </Table.Td>
          {goals && (
            <Table.Td ta="right">
              {group.solved === null || !group.n ? ABSENT : `${group.solved} of ${group.n}`}
            </Table.Td>
          )}
          {speeds.map((by) => (
            <Table.Td key={by} ta="right">
              {judged(group[by], by)}
            </Table.Td>
          ))}
        </Table.Tr>
      ))}
      {baselines.map(({ rule, label, scores, estimate, error }) => (
        <Table.Tr key={rule} c="dimmed">
          <Table.Td>
            <GroupName label={label} />
          </Table.Td>
          {estimate ? (
            <>
              <Table.Td>{Object.keys(scores).length}</Table.Td>
              <Numbers estimate={estimate} judge={judge} />
              <Table.Td className={classes.wide}>
                <Strip
                  {...{ scale, estimate }}
                  values={Object.values(scores)}
                  color={colorOf(undefined)}
                />
              </Table.Td>
            </>
          ) : (
            <Table.Td colSpan={4} style={{ whiteSpace: "normal" }}>
              {error ? `This baseline failed. ${error}` : "Playing its episodes…"}
            </Table.Td>
          )}
        </Table.Tr>
      ))}
    </DataTable>
  );
}
