import { Box, Button, Group, Text, Title } from "@mantine/core";
import { useInViewport } from "@mantine/hooks";
import { IconActivity } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { useAlgorithms } from "../api/catalog";
import { useKeys, useSeries } from "../api/results";
import { EVALUATION, isActive, RETURN, type Run } from "../api/types";
import { metricFigure } from "../charts/figures";
import { Plot } from "../charts/Plot";
import { useChartView } from "../charts/useChartView";
import { Awaited, Blank } from "../ui/Blank";
import { measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { describeMetric, type Metric } from "./metrics";
import classes from "./run.module.css";

function MetricPanel({ run, metric }: { run: Run; metric: Metric }) {
  const { key, title, sentence, style } = metric;
  const { ref, inViewport } = useInViewport();
  const { view, seriesQuery, setRange } = useChartView();
  const query = { ...seriesQuery, key, points: 400, window: style === "plain" ? 1 : undefined };
  // Only charts in view are redrawn as they grow, which leaves the processor to training.
  const series = useSeries(run.id, query, { frozen: isActive(run) && !inViewport }).data;
  const figure = useMemo(() => series && metricFigure(series, style, view), [series, style, view]);
  const last = view.range ? undefined : series?.mean.at(-1);
  return (
    <Panel>
      <Group h={40} px="md" justify="space-between" wrap="nowrap">
        <Title order={3} lineClamp={1} title={key}>
          {title}
        </Title>
        {last != null && (
          <Text size="sm" c="dimmed" title={style === "plain" ? "Latest value" : "Latest mean"}>
            {style === "rate" ? `${measure(last * 100)}%` : measure(last)}
          </Text>
        )}
      </Group>
      <Box ref={ref} h={160} mx={4} pos="relative">
        {figure && <Plot figure={figure} label={title} onZoom={setRange} />}
      </Box>
      <Text size="xs" c="dimmed" px="md" pt={6} pb="sm">
        {sentence}
      </Text>
    </Panel>
  );
}

const FIRST_CHARTS = 18;

export function Diagnostics({ run }: { run: Run }) {
  const query = useKeys(run.id);
  const [all, setAll] = useState(false);
  const algorithm = useAlgorithms().data?.find(({ id }) => id === run.spec.algorithm);
  const keys = query.data?.filter((key) => key !== RETURN && key !== EVALUATION);
  if (!keys) return <Awaited query={query} h={240} />;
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
      {keys.slice(0, all ? undefined : FIRST_CHARTS).map((key) => (
        <MetricPanel key={key} run={run} metric={describeMetric(key, algorithm?.metrics)} />
      ))}
      {!all && keys.length > FIRST_CHARTS && (
        <Button variant="default" onClick={() => setAll(true)}>
          Show all {keys.length} charts
        </Button>
      )}
    </div>
  );
}
