import type { ReactNode } from "react";
import { groupColor, usePalette } from "../charts/colors";
import classes from "./compare.module.css";

export function useGroupColor() {
  const palette = usePalette();
  return (index: number | undefined) =>
    index === undefined ? palette.muted : groupColor(index, palette);
}

/** Without an index it is a baseline's. */
export function GroupName({ index, label }: { index?: number; label: ReactNode }) {
  const color = useGroupColor()(index);
  return (
    <span className={classes.name}>
      <i style={{ color }} data-hollow={index === undefined || undefined} />
      <span>{label}</span>
    </span>
  );
}
