/** The controls of the axis and the zoom that a page's charts share. */

import { Button, SegmentedControl } from "@mantine/core";
import { IconZoomReset } from "@tabler/icons-react";
import { AXES, useChartView } from "./useChartView";

export function AxisSwitch() {
  const { view, setAxis } = useChartView();
  return (
    <SegmentedControl
      size="xs"
      aria-label="Horizontal axis"
      data={AXES}
      value={view.axis}
      onChange={setAxis}
    />
  );
}

export function ResetZoom() {
  const { view, setRange } = useChartView();
  if (!view.range) return null;
  return (
    <Button
      size="xs"
      variant="light"
      ml="auto"
      leftSection={<IconZoomReset size={14} />}
      onClick={() => setRange(undefined)}
    >
      Reset zoom
    </Button>
  );
}
