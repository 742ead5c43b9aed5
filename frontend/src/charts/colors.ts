import { useComputedColorScheme } from "@mantine/core";
import { type Palette, palettes } from "../app/theme";

// prettier-ignore
const GROUP_COLORS = {
  light: ["#0b7568", "#c96a08", "#4c63d2", "#c2367f", "#7a8a12", "#8a4fc7", "#1f8fbf", "#8c5a3c"],
  dark: ["#4fd1bb", "#ffb547", "#8ea2ff", "#ff85bd", "#c0d44e", "#c79bff", "#62c9f5", "#d9a585"],
};

export const usePalette = () =>
  palettes[useComputedColorScheme("light", { getInitialValueInEffect: false })];

/** The colour of the group at this place in a comparison. */
export function groupColor(index: number, palette: Palette) {
  const colors = GROUP_COLORS[palette === palettes.dark ? "dark" : "light"];
  return colors[index % colors.length] as string;
}
