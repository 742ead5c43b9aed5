import { Group, Loader, NativeSelect, Stack, Text } from "@mantine/core";
import { IconMap2 } from "@tabler/icons-react";
import { usePolicyMap } from "../api/insight";
import { problemsOf } from "../api/client";
import type { Run } from "../api/types";
import { useTimeline } from "../player/useTimeline";
import { Awaited, Blank } from "../ui/Blank";
import { Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import { PlaneMap } from "./PlaneMap";
import { Subject } from "./Subject";
import { WorldMap } from "./WorldMap";

function Pick(props: {
  label: string;
  names: string[];
  value: number;
  onChange: (place: string) => void;
}) {
  return (
    <NativeSelect
      size="xs"
      aria-label={props.label}
      title={props.label}
      data={props.names.map((label, place) => ({ value: String(place), label }))}
      value={props.value}
      onChange={(event) => props.onChange(event.target.value)}
    />
  );
}

/** The policy of the timeline's snapshot, over all states at once. */
export function Maps({ run }: { run: Run }) {
  const [address, change] = useUrlState();
  const [x, y, layer, output = 0] = ["across", "up", "layer", "output"].map((name) =>
    /^\d{1,6}$/.test(address.get(name) ?? "") ? Number(address.get(name)) : undefined,
  );
  const { current, stored } = useTimeline(run);
  const id =
    current?.id ??
    (stored === "best" ? run.best_snapshot : stored === "latest" ? run.latest_snapshot : stored);
  const query = usePolicyMap(run.id, String(id), { x, y, layer });
  const map = query.data;
  const [refusal] = problemsOf(query.error);
  if (refusal) return <Blank icon={IconMap2} title="There is no map" text={refusal.message} />;
  const [across, up] = map?.axes?.map(({ dimension }) => String(dimension)) ?? [];
  const outputs =
    map?.cells[0]?.choice.map(
      (_, place) => (map.action_bounds && map.action_names[place]) || `choice ${place}`,
    ) ?? [];
  return (
    <Stack gap={14}>
      <Subject run={run}>
        <Group gap={6}>
          {map?.axes && (
            <>
              <Pick
                label="Across"
                names={map.observation_names}
                value={Number(across)}
                onChange={(next) => change({ across: next, up: next === up ? across : up })}
              />
              <Pick
                label="Up"
                names={map.observation_names}
                value={Number(up)}
                onChange={(next) => change({ up: next, across: next === across ? up : across })}
              />
              {outputs.length > 1 && (
                <Pick
                  label="Action"
                  names={outputs}
                  value={output}
                  onChange={(next) => change({ output: next })}
                />
              )}
            </>
          )}
          {map && map.layers.length > 0 && (
            <Pick
              label="Errand"
              names={map.layers}
              value={map.layer}
              onChange={(next) => change({ layer: next })}
            />
          )}
          <Loader
            size={12}
            color="gray"
            style={{ visibility: query.isFetching ? undefined : "hidden" }}
          />
        </Group>
      </Subject>
      {!map ? (
        <Awaited query={query} h={480} />
      ) : map.axes ? (
        <PlaneMap map={map} axes={map.axes} output={output < outputs.length ? output : 0} />
      ) : (
        <Panel p="md">
          <WorldMap map={map} />
          <Text size="xs" c="dimmed" ta="center" mt="sm">
            Each tile shows the action that the policy takes there, and the return that it expects.
            The line is the episode from seed 0.
          </Text>
        </Panel>
      )}
    </Stack>
  );
}
