import { Box, Group, Skeleton, Text, Title } from "@mantine/core";
import { useInViewport } from "@mantine/hooks";
import { IconActivity } from "@tabler/icons-react";
import { Suspense, useMemo } from "react";
import { useAlgorithms } from "../api/catalog";
import { useKeys, useSeries } from "../api/results";
import { EVALUATION, RETURN, type Run } from "../api/types";
import { metricFigure } from "../charts/figures";
import { Plot } from "../charts/Plot";
import { useChartView } from "../charts/useChartView";
import { Blank, LoadFailure } from "../ui/Blank";
import { measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { describeMetric, type Metric } from "./metrics";
import classes from "./run.module.css";

function MetricChart({ id, metric: { key, title, style } }: { id: string; metric: Metric }) {
  const { view, seriesQuery, setRange } = useChartView();
  const window = style === "plain" ? 1 : undefined;
  const series = useSeries(id, { ...seriesQuery, key, points: 400, window }).data;
  const figure = useMemo(() => series && metricFigure(series, style, view), [series, style, view]);
  const last = view.range ? undefined : series?.mean.at(-1);
  return (
    <>
      {last != null && (
        <Text className={classes.latest} title={style === "plain" ? "Latest value" : "Latest mean"}>
          {style === "rate" ? `${measure(last * 100)}%` : measure(last)}
        </Text>
      )}
      <Suspense>{figure && <Plot figure={figure} label={title} onZoom={setRange} />}</Suspense>
    </>
  );
}

/** Only charts in view are loaded and redrawn, which leaves the processor to training. */
function MetricPanel({ id, metric }: { id: string; metric: Metric }) {
  const { ref, inViewport } = useInViewport();
  return (
    <Panel>
      <Group h={40} pl="md" pr={100}>
        <Title order={3} lineClamp={1} title={metric.key}>
          {metric.title}
        </Title>
      </Group>
      <Box ref={ref} h={160} mx={4} pos="relative">
        {inViewport && <MetricChart id={id} metric={metric} />}
      </Box>
      <Text size="xs" c="dimmed" px="md" pt={6} pb="sm">
        {metric.sentence}
      </Text>
    </Panel>
  );
}

export function Diagnostics({ run }: { run: Run }) {
  const query = useKeys(run.id);
  const algorithm = useAlgorithms().data?.find(({ id }) => id === run.spec.algorithm);
  const keys = query.data?.filter((key) => key !== RETURN && key !== EVALUATION);
  if (!keys) return query.error ? <LoadFailure query={query} /> : <Skeleton h={240} radius={12} />;
  if (!keys.length) {
    return (
      <Blank
        icon={IconActivity}
        title="No diagnostics yet"
        text="Losses and other measures appear once the agent has begun to learn."
      />
    );
  }
  return (
    <div className={classes.metrics}>
      {keys.map((key) => (
        <MetricPanel key={key} id={run.id} metric={describeMetric(key, algorithm?.metrics)} />
      ))}
    </div>
  );
}
