import { Box } from "@mantine/core";
import classes from "./ui.module.css";

export function Lamp({ color, pulse = false }: { color: string; pulse?: boolean }) {
  return <Box component="span" className={classes.lamp} c={`${color}.5`} mod={{ pulse }} />;
}
