import { Button, Table, Text } from "@mantine/core";
import { useState } from "react";
import type { Summary } from "../api/types";
import { DataTable, headings } from "../ui/DataTable";
import { ABSENT, setting } from "../ui/format";
import { Sheet } from "../ui/Sheet";
import classes from "./compare.module.css";
import { GroupName } from "./GroupName";

const SHOWN_PAIRS = 45;
const FIRST_DIFFERENCES = 10;

export function Details({ summary: { groups, pairs, differences } }: { summary: Summary }) {
  const names = groups.map(({ label }, index) => <GroupName key={index} {...{ index, label }} />);
  const clearest = pairs.toSorted((a, b) => a.p_value - b.p_value || b.probability - a.probability);
  const [all, setAll] = useState(false);
  // A setting that only one algorithm has says the least.
  const held = (values: unknown[]) => values.filter((value) => value !== null).length;
  const rows = differences.toSorted((a, b) => held(b.values) - held(a.values));
  const corrected = pairs.length > 1 ? ` p is corrected for all ${pairs.length} pairs.` : "";
  return (
    <div className={classes.details} data-stacked={groups.length > 3 || undefined}>
      {pairs.length > 0 && (
        <Sheet
          title="Head to head"
          text={`How often one variant's run beats another's, with a tie as half.${corrected}`}
        >
          <DataTable
            label="Pairs"
            head={headings(["A run of", "beats one of", "Probability", "p", "Reading"])}
          >
            {clearest.slice(0, SHOWN_PAIRS).map((pair) => (
              <Table.Tr key={`${pair.better} ${pair.worse}`}>
                <Table.Td>{names[pair.better]}</Table.Td>
                <Table.Td>{names[pair.worse]}</Table.Td>
                <Table.Td fw={600}>{Math.round(pair.probability * 100)}%</Table.Td>
                <Table.Td>{pair.p_value < 0.001 ? "< 0.001" : pair.p_value.toFixed(3)}</Table.Td>
                <Table.Td c={pair.significant ? "var(--deck-accent)" : "dimmed"}>
                  {pair.significant ? "Beyond chance" : "May be noise"}
                </Table.Td>
              </Table.Tr>
            ))}
          </DataTable>
          {pairs.length > SHOWN_PAIRS && (
            <Text size="xs" c="dimmed" p="md">
              These are the {SHOWN_PAIRS} clearest pairs. The report has all.
            </Text>
          )}
        </Sheet>
      )}
      {differences.length > 0 && (
        <Sheet title="What differs" text="All other settings are the same.">
          <DataTable label="Differences" head={headings(["Setting", ...names])}>
            {rows.slice(0, all ? undefined : FIRST_DIFFERENCES).map(({ field, values }) => (
              <Table.Tr key={field}>
                <Table.Td c="dimmed">{field.replace(/^params\./, "")}</Table.Td>
                {values.map((value, index) => (
                  <Table.Td key={index} className={classes.value}>
                    {value === null ? ABSENT : setting(value)}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </DataTable>
          {!all && rows.length > FIRST_DIFFERENCES && (
            <Button variant="subtle" size="xs" m="xs" onClick={() => setAll(true)}>
              Show all {rows.length}
            </Button>
          )}
        </Sheet>
      )}
    </div>
  );
}
