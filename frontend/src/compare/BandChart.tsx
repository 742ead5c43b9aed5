import { ActionIcon, Center, Group, Menu, Text, Title } from "@mantine/core";
import { IconChartLine, IconDownload, IconX } from "@tabler/icons-react";
import { useMemo } from "react";
import { type CurvesQuery, useCurves } from "../api/comparison";
import { type Curves, EVALUATION, RETURN } from "../api/types";
import { urls } from "../api/urls";
import { bandFigure, dropouts, sizeOf } from "../charts/bands";
import { asText, type View } from "../charts/figures";
import { chartLoader, type Figure, loadPlotly, Plot } from "../charts/Plot";
import { AXES, useChartView } from "../charts/useChartView";
import { describeMetric } from "../run/metrics";
import { Blank, LoadFailure } from "../ui/Blank";
import { download, fileStem } from "../ui/download";
import { Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import classes from "./compare.module.css";
import { GroupName } from "./GroupName";

const TITLES: Record<string, string> = { [RETURN]: "Return", [EVALUATION]: "Evaluation return" };
export const titleOf = (key: string) => TITLES[key] ?? describeMetric(key).title;

const meaning = ({ center, window }: Curves) =>
  (center === "mean" ? "Mean ± one standard error" : "Median and middle half") +
  (window > 1 ? `, smoothed over ${window}` : "");

/** A picture stands alone, so it gets the titles and the legend that the page has around it. */
async function savePicture(figure: Figure, curves: Curves, view: View, format: "svg" | "png") {
  const { panel } = view.palette;
  const title = titleOf(curves.key);
  const layout = {
    ...figure.layout,
    title: { text: asText(`${title}. ${meaning(curves)}`), x: 0.05 },
    xaxis: {
      ...figure.layout.xaxis,
      title: { text: AXES.find(({ value }) => value === view.axis)?.label },
    },
    font: { family: "Arial, sans-serif", size: 13, color: view.palette.ink },
    margin: { l: 56, r: 16, t: 56, b: 56 },
    showlegend: true,
    paper_bgcolor: panel,
  };
  const size = { width: 1000, height: 520, scale: format === "png" ? 2 : 1 };
  const Plotly = (await loadPlotly()).default;
  const picture = await Plotly.toImage({ data: figure.data, layout }, { format, ...size });
  download(picture, `${fileStem(title)}.${format}`);
}

interface Props {
  query: CurvesQuery & { key: string };
  training: boolean;
  onRemove?: () => void;
}

export function BandChart({ query, training, onRemove }: Props) {
  const { view, setRange } = useChartView();
  const [address, change] = useUrlState();
  const hide = address.get("hide");
  const hidden = useMemo(() => hide?.split("_").map(Number) ?? [], [hide]);
  const toggle = (index: number) => {
    const others = hidden.filter((each) => each !== index);
    change({ hide: (others.length < hidden.length ? others : [...hidden, index]).join("_") });
  };
  const answer = useCurves(query, training);
  const curves = answer.data;
  const figure = useMemo(
    () => (curves?.bands.some((band) => band.recorded) ? bandFigure(curves, hidden, view) : null),
    [curves, hidden, view],
  );
  const title = titleOf(query.key);
  return (
    <Panel role="region" aria-label={title}>
      <Group mih={46} py={6} px="md" gap="xs" wrap="nowrap">
        <Title order={2} size="h3" lineClamp={1}>
          {title}
        </Title>
        <Text size="xs" c="dimmed" flex={1} lh={1.25}>
          {curves && meaning(curves)}
        </Text>
        {figure && curves && (
          <Menu>
            <Menu.Target>
              <ActionIcon variant="subtle" color="gray" aria-label="Download the chart">
                <IconDownload size={16} />
              </ActionIcon>
            </Menu.Target>
            <Menu.Dropdown>
              {(["svg", "png"] as const).map((format) => (
                <Menu.Item key={format} onClick={() => savePicture(figure, curves, view, format)}>
                  {format.toUpperCase()}
                </Menu.Item>
              ))}
              <Menu.Item component="a" href={urls.compared("curves.csv", query)} download>
                CSV
              </Menu.Item>
            </Menu.Dropdown>
          </Menu>
        )}
        {onRemove && (
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label="Remove the chart"
            onClick={onRemove}
          >
            <IconX size={16} />
          </ActionIcon>
        )}
      </Group>
      <Center className={classes.plot}>
        {figure ? (
          <Plot figure={figure} label={`${title} of each variant`} onZoom={setRange} />
        ) : curves ? (
          <Blank icon={IconChartLine} title="Nothing has been recorded yet" />
        ) : answer.error ? (
          <LoadFailure query={answer} />
        ) : (
          chartLoader
        )}
      </Center>
      <div className={classes.legend}>
        {curves?.bands.map((band, index) => (
          <button key={index} aria-pressed={!hidden.includes(index)} onClick={() => toggle(index)}>
            <GroupName
              index={index}
              label={
                <>
                  {band.label} <small>{sizeOf(band)}</small>
                </>
              }
            />
          </button>
        ))}
        {curves?.bands.some((band) => dropouts(band).length) && (
          <small>Dotted, with no band, where fewer runs are left. A tick marks each end.</small>
        )}
      </div>
    </Panel>
  );
}
