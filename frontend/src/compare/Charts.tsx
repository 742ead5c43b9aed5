import { Group, NativeSelect, SegmentedControl, Stack, Switch } from "@mantine/core";
import { isTraining, type Selection } from "../api/comparison";
import { RETURN, type Summary } from "../api/types";
import { useChartView } from "../charts/useChartView";
import { AxisSwitch, ResetZoom } from "../charts/ViewControls";
import { useUrlState } from "../ui/useUrlState";
import { BandChart, titleOf } from "./BandChart";
import classes from "./compare.module.css";

const CENTERS = [
  { value: "mean", label: "Mean" },
  { value: "median", label: "Median" },
];
const SMOOTHING = [
  { value: "", label: "Usual smoothing" },
  { value: "1", label: "No smoothing" },
  ...[10, 100, 1000].map((points) => ({ value: `${points}`, label: `Smooth over ${points}` })),
];

interface Props {
  charts?: string[];
  selection: Selection;
  summary: Summary | undefined;
}

/** Charts that share their axis and zoom. All their settings live in the address. */
export function Charts({ selection, summary, charts = [RETURN] }: Props) {
  const [address, change] = useUrlState();
  const { seriesQuery } = useChartView();
  const keys = [...new Set(address.get("charts")?.split("|") ?? charts)];
  const setKeys = (next: string[]) => change({ charts: next.join("|") });
  const center = address.get("center") === "median" ? "median" : "mean";
  const smoothing = SMOOTHING.find(({ value }) => value === address.get("smooth"))?.value;
  const seeds = address.has("seeds");
  const query = { ...seriesQuery, center, seeds, window: Number(smoothing) || undefined } as const;
  const others = summary?.keys.filter((key) => !keys.includes(key)) ?? [];
  return (
    <Stack gap={10}>
      <Group gap="xs" role="toolbar" aria-label="Chart settings">
        <AxisSwitch />
        <SegmentedControl
          size="xs"
          aria-label="Centre line"
          data={CENTERS}
          value={center}
          onChange={(value) => change({ center: value })}
        />
        <NativeSelect
          size="xs"
          aria-label="Smoothing"
          data={SMOOTHING}
          value={smoothing ?? ""}
          onChange={(event) => change({ smooth: event.target.value })}
        />
        <Switch
          size="xs"
          label="Single seeds"
          mr="auto"
          ml={4}
          checked={seeds}
          onChange={() => change({ seeds: seeds ? null : "1" })}
        />
        <ResetZoom />
        <NativeSelect
          size="xs"
          aria-label="Add a chart"
          disabled={!others.length}
          data={[
            { value: "", label: "Add a chart…" },
            ...others.map((value) => ({ value, label: titleOf(value) })),
          ]}
          value=""
          onChange={(event) => setKeys([...keys, event.target.value])}
        />
      </Group>
      <div className={classes.charts}>
        {keys.map((key) => (
          <BandChart
            key={key}
            query={{ ...selection, ...query, key }}
            training={isTraining(summary)}
            onRemove={
              keys.length > 1 ? () => setKeys(keys.filter((each) => each !== key)) : undefined
            }
          />
        ))}
      </div>
    </Stack>
  );
}
