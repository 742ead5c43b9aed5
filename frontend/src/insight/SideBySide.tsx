import { Box, Button, CloseButton, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { type CSSProperties, useMemo, useState } from "react";
import { useSnapshots } from "../api/results";
import { useRuns } from "../api/runs";
import type { Run } from "../api/types";
import { urls } from "../api/urls";
import { groupColor, usePalette } from "../charts/colors";
import { SeedInput } from "../player/SeedInput";
import { describeSnapshot } from "../player/Timeline";
import { usePlayChoice } from "../player/usePlayChoice";
import { Caption, Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import classes from "./insight.module.css";
import { Lines } from "./Lines";
import { Score } from "./Score";
import { Still } from "./Still";
import { Transport } from "./Transport";
import { useEpisode } from "./useEpisode";
import { usePlayhead } from "./usePlayhead";

type Entry = [run: string, snapshot: string];
const [FEWEST, MOST] = [2, 4];

function Picker(props: { entry: Entry; runs: Run[]; onChange: (entry: Entry) => void }) {
  const {
    entry: [id, snapshot],
    runs,
    onChange,
  } = props;
  const snapshots = useSnapshots(id).data ?? [];
  return (
    <Stack gap={6} flex={1} miw={0}>
      <NativeSelect
        size="xs"
        aria-label="Run"
        data={runs.map((run) => ({ value: run.id, label: `${run.name} · seed ${run.spec.seed}` }))}
        value={id}
        onChange={(event) => onChange([event.target.value, "best"])}
      />
      <NativeSelect
        size="xs"
        aria-label="Snapshot"
        data={[
          { value: "best", label: "Best snapshot" },
          ...snapshots.map((each) => ({ value: String(each.id), label: describeSnapshot(each) })),
        ]}
        value={snapshot}
        onChange={(event) => onChange([id, event.target.value])}
      />
    </Stack>
  );
}

function Race({ run, ids }: { run: Run; ids: number[] }) {
  const [query, change] = useUrlState();
  const choice = usePlayChoice(run);
  const palette = usePalette();
  const others = useRuns({ env: run.spec.env }).data?.runs ?? [];
  const runs = [
    run,
    ...others.filter((each) => each.id !== run.id && each.latest_snapshot !== null),
  ];
  const [usual] = useState(() => [...new Set([ids[0], ids[Math.floor(ids.length / 3)]]), "best"]);
  const given = [...(query.get("versus") ?? "").matchAll(/([\w-]+)\.(\w+)/g)];
  const entries = (
    given.length >= FEWEST
      ? given.slice(0, MOST).map((match) => match.slice(1))
      : usual.map((id) => [run.id, String(id)])
  ) as Entry[];
  const setEntries = (next: Entry[]) =>
    change({ versus: next.map((entry) => entry.join(".")).join(",") });
  const addresses = entries.map((entry) => urls.episode(...entry, choice.seed));
  const all = [
    useEpisode(addresses[0]),
    useEpisode(addresses[1]),
    useEpisode(addresses[2]),
    useEpisode(addresses[3]),
  ] as const;
  const episodes = all.slice(0, entries.length);
  const playhead = usePlayhead(episodes);
  const [first, second, third, fourth] = all.map(({ shots }) => shots);
  const lines = useMemo(
    () =>
      [first, second, third, fourth]
        .map((shots = [], place) => ({
          values: shots.map((shot) => shot.total_reward),
          color: groupColor(place, palette),
        }))
        .sort((one, other) => other.values.length - one.values.length),
    [first, second, third, fourth, palette],
  );
  return (
    <Stack gap={14}>
      <Group gap="xs">
        <Text size="sm" c="dimmed" flex="1 1 300px">
          Snapshots of any runs on {run.spec.env}, in step from the same seed.
        </Text>
        <SeedInput choice={choice} playing={0} />
        <Button
          size="xs"
          variant="default"
          leftSection={<IconPlus size={14} />}
          disabled={entries.length === MOST}
          onClick={() => setEntries([...entries, [run.id, "best"]])}
        >
          Add a snapshot
        </Button>
      </Group>
      <div className={classes.race} style={{ "--lanes": entries.length } as CSSProperties}>
        {episodes.map((episode, place) => (
          <Panel
            key={place}
            className={classes.lane}
            role="region"
            aria-label={`Lane ${place + 1}`}
          >
            <Group p={10} gap={4} wrap="nowrap" align="start">
              <Picker
                entry={entries[place] as Entry}
                runs={runs}
                onChange={(entry) => setEntries(entries.with(place, entry))}
              />
              {entries.length > FEWEST && (
                <CloseButton
                  aria-label={`Remove lane ${place + 1}`}
                  onClick={() => setEntries(entries.toSpliced(place, 1))}
                />
              )}
            </Group>
            <Still episode={episode} index={playhead.index} />
            <Group h={46} px="sm" gap="xs" wrap="nowrap">
              <Box w={16} h={3} bdrs={2} flex="none" bg={groupColor(place, palette)} />
              <Score episode={episode} index={playhead.index} label="Return" />
            </Group>
          </Panel>
        ))}
      </div>
      <Panel>
        <Box px="md" pt="sm">
          <Caption mb={8}>Return so far</Caption>
          <Lines lines={lines} playhead={playhead} height={96} scale />
        </Box>
        <Transport playhead={playhead} />
      </Panel>
    </Stack>
  );
}

export function SideBySide({ run }: { run: Run }) {
  const ids = useSnapshots(run.id).data?.map(({ id }) => id);
  return ids?.length ? <Race run={run} ids={ids} /> : null;
}
