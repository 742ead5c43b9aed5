import { groupColor } from "../charts/colors";
import { useChartView } from "../charts/useChartView";
import classes from "./compare.module.css";

export function useGroupColor() {
  const { palette } = useChartView().view;
  return (index: number | undefined) =>
    index === undefined ? palette.muted : groupColor(index, palette);
}

/** Without an index it is a baseline's. */
export function GroupName({ index, label }: { index?: number; label: string }) {
  const color = useGroupColor()(index);
  return (
    <span className={classes.name}>
      <i style={{ color }} data-hollow={index === undefined || undefined} />
      <span>{label}</span>
    </span>
  );
}
