import { Checkbox, Group, Skeleton, Text } from "@mantine/core";
import { setting } from "../ui/format";
import { type Notation, notations } from "../ui/notations";
import { Panel } from "../ui/Panel";
import { ValueInput } from "../ui/ValueInput";
import classes from "./launch.module.css";
import type { SweepDraft } from "./useSweepDraft";

export function Ranges({ draft: { rows, sampler, failed } }: { draft: SweepDraft }) {
  if (!rows) return failed ? null : <Skeleton h={200} />;
  return (
    <Panel>
      {rows.map(({ name, current, chosen, listed, range, edit }) => {
        const field = (part: string, width: number, notation?: Notation) => (
          <ValueInput
            size="xs"
            w={width}
            aria-label={`${name} ${part}`}
            notation={notation}
            value={range[part]}
            onChange={(value) => edit({ [part]: value })}
          />
        );
        return (
          <div key={name} className={classes.range}>
            <Checkbox label={name} checked={chosen} onChange={() => edit({ chosen: !chosen })} />
            <Text size="xs" c="dimmed" flex={1}>
              now {setting(current)}
            </Text>
            {chosen && listed && field("values", 262, notations.json)}
            {chosen && !listed && (
              <Group gap={8} fz="xs" c="dimmed" wrap="nowrap">
                {field("low", 84)} to {field("high", 84)}
                {sampler === "grid" && <>in {field("points", 44, notations.count)} points</>}
                <Checkbox
                  size="xs"
                  ml={6}
                  label="log"
                  aria-label={`${name} on a log scale`}
                  checked={Boolean(range.log)}
                  onChange={() => edit({ log: !range.log })}
                />
              </Group>
            )}
          </div>
        );
      })}
    </Panel>
  );
}
