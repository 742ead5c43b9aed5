import { Center, Group, Text, Title } from "@mantine/core";
import { IconChartLine } from "@tabler/icons-react";
import type { PlotlyHTMLElement } from "plotly.js";
import { type MouseEvent, useMemo, useRef } from "react";
import { useLog, useSeries } from "../api/results";
import { EVALUATION, isActive, RETURN, type Run } from "../api/types";
import { learningFigure, meanLabel } from "../charts/figures";
import { chartLoader, Plot, usePlotly } from "../charts/Plot";
import { useChartView } from "../charts/useChartView";
import { AxisSwitch, ResetZoom } from "../charts/ViewControls";
import { useTimeline } from "../player/useTimeline";
import { Blank, LoadFailure } from "../ui/Blank";
import { Panel } from "../ui/Panel";
import classes from "./run.module.css";

/** Where on the horizontal axis a click fell, if it was inside the plot. */
function placeOf({ currentTarget, clientX }: MouseEvent<HTMLElement>) {
  const plot = currentTarget.querySelector<PlotlyHTMLElement>(".js-plotly-plot");
  const area = plot?.querySelector(".nsewdrag")?.getBoundingClientRect();
  const [start, end] = (plot?.layout.xaxis.range ?? []) as number[];
  if (!area || start === undefined || end === undefined) return undefined;
  return start + ((clientX - area.left) / area.width) * (end - start);
}

export function LearningCurve({ run }: { run: Run }) {
  usePlotly(); // It loads while the points do.
  const { view, seriesQuery, setRange } = useChartView();
  const query = useSeries(run.id, { ...seriesQuery, key: RETURN, points: 1000 });
  const evaluations = useSeries(run.id, { ...seriesQuery, key: EVALUATION, window: 1 }).data;
  const log = useLog(run.id).data;
  const returns = query.data;
  const { solved, parent } = run;
  const onward = useSeries(
    parent?.id ?? "",
    {
      ...seriesQuery,
      key: RETURN,
      start: Math.max(seriesQuery.start ?? 0, parent?.at[view.axis] ?? 0),
    },
    { skip: !parent },
  );
  const parentReturns = onward.error ? undefined : onward.data;
  const goal = run.spec.goal?.value;
  const { current: playing, travel } = useTimeline(run);
  const pressedAt = useRef(0);
  function onClick(event: MouseEvent<HTMLElement>) {
    const place = placeOf(event);
    const dragged = Math.abs(event.clientX - pressedAt.current) > 4;
    if (place !== undefined && !dragged) travel(view.axis, place);
  }
  const figure = useMemo(() => {
    if (!returns || !(returns.count || evaluations?.count)) return undefined;
    const marks = log?.filter((line) => line.kind === "mark") ?? [];
    const branch = parent ? { at: parent.at, parentReturns } : undefined;
    return learningFigure({ returns, evaluations, goal, solved, marks, branch, playing }, view);
  }, [returns, evaluations, goal, solved, log, parent, parentReturns, playing, view]);

  return (
    <Panel className={classes.curve} role="region" aria-label="Learning curve">
      <Group h={50} px="md" gap="xs" wrap="nowrap">
        <Title order={2} size="h3" flex={1}>
          Return
        </Title>
        <AxisSwitch />
      </Group>
      <Center
        className={classes.plot}
        onPointerDown={(event) => (pressedAt.current = event.clientX)}
        onClick={onClick}
      >
        {figure ? (
          <Plot figure={figure} label="Return over training" onZoom={setRange} />
        ) : returns ? (
          <Blank
            icon={IconChartLine}
            title={isActive(run) ? "Waiting for the first episode" : "No episode was finished"}
          />
        ) : query.error ? (
          <LoadFailure query={query} />
        ) : (
          chartLoader
        )}
      </Center>
      <div className={classes.legend}>
        <span data-series="raw">Episode</span>
        {returns && <span data-series="mean">{meanLabel(returns)}</span>}
        <span data-series="evaluation">Evaluation</span>
        {playing && <span data-series="playing">Playing</span>}
        {parent && <span data-series="parent">Parent</span>}
        <ResetZoom />
        {figure && !view.range && (
          <Text inherit ml="auto" visibleFrom="md">
            Click to play that moment, drag to zoom
          </Text>
        )}
      </div>
    </Panel>
  );
}
