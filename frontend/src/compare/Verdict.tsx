import { Group, NativeSelect, Stack, Text, ThemeIcon } from "@mantine/core";
import { IconHourglass, IconScale, IconTrophy } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Summary } from "../api/types";
import { Caption, Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import classes from "./compare.module.css";
import { JUDGES } from "./judges";
import { Results } from "./Results";

interface HeadlineProps {
  caption: string;
  sentence: string;
  mood: "won" | "waiting" | "open";
  children?: ReactNode;
}

export function Headline({ caption, sentence, mood, children }: HeadlineProps) {
  const Symbol = { won: IconTrophy, waiting: IconHourglass, open: IconScale }[mood];
  return (
    <Group p="md" gap="md">
      <ThemeIcon
        variant="light"
        color={mood === "won" ? "deck" : "gray"}
        size={42}
        radius="xl"
        visibleFrom="xs"
      >
        <Symbol size={22} stroke={1.6} />
      </ThemeIcon>
      <Stack gap={2} flex="1 1 280px" miw={0}>
        <Caption>{caption}</Caption>
        <p className={classes.sentence}>{sentence}</p>
      </Stack>
      {children}
    </Group>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  if (!notes.length) return null;
  return (
    <div className={classes.notes}>
      {notes.map((note) => (
        <Text key={note} size="xs" c="dimmed">
          {note}
        </Text>
      ))}
    </div>
  );
}

export function Verdict({ summary }: { summary: Summary }) {
  const [, change] = useUrlState();
  const { outcome, sentence } = summary;
  const mood = outcome === "winner" ? "won" : outcome === "unfinished" ? "waiting" : "open";
  return (
    <Panel role="region" aria-label="Verdict">
      <Headline caption="Verdict" {...{ sentence, mood }}>
        <NativeSelect
          size="xs"
          aria-label="Judge by"
          data={JUDGES.map(({ value, label }) => ({ value, label: `By ${label.toLowerCase()}` }))}
          value={summary.judge}
          onChange={(event) => change({ judge: event.target.value })}
        />
      </Headline>
      <Results summary={summary} />
      <Notes notes={summary.notes} />
    </Panel>
  );
}
