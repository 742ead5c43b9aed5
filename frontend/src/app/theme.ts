import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const FONT = '"Instrument Sans Variable", system-ui, sans-serif';

/** The colours that pages and charts share. Style sheets read them as `var(--deck-NAME)`. */
export const palettes = {
  light: {
    page: "#f5f4ef",
    panel: "#ffffff",
    well: "#efeee8",
    line: "#e2e0d7",
    grid: "#efeee8",
    ink: "#182120",
    muted: "#616b68",
    accent: "#0b7568",
    raw: "rgba(11, 117, 104, 0.3)",
    evaluation: "#c96a08",
    /** The edge of an empty checkbox. */
    control: "#8f9692",
  },
  dark: {
    page: "#0e1413",
    panel: "#171f1e",
    well: "#101716",
    line: "#283331",
    grid: "#212b29",
    ink: "#e4eae8",
    muted: "#93a19d",
    accent: "#4fd1bb",
    raw: "rgba(79, 209, 187, 0.3)",
    evaluation: "#ffb547",
    control: "#71807c",
  },
};

export type Palette = typeof palettes.light;

// prettier-ignore
const colors = {
  deck: ["#e7f6f2", "#cdece5", "#9fdccf", "#6fd6c3", "#4fd1bb", "#1fa893", "#0e8273", "#0b7568", "#095f55", "#084c45"],
  gray: ["#f8f7f3", "#f0efe9", "#e7e5dd", "#dddbd1", "#cbcac0", "#8f9692", "#616b68", "#49524f", "#313a38", "#182120"],
  dark: ["#e4eae8", "#b9c4c1", "#93a19d", "#71807c", "#33403d", "#283331", "#1d2725", "#171f1e", "#101716", "#0e1413"],
} as const;

export const theme = createTheme({
  colors,
  primaryColor: "deck",
  primaryShade: { light: 7, dark: 6 },
  black: palettes.light.ink,
  fontFamily: FONT,
  fontFamilyMonospace: '"JetBrains Mono Variable", ui-monospace, monospace',
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  headings: {
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "clamp(1.3rem, 4vw, 1.6rem)" },
      h2: { fontSize: "1.1rem" },
      h3: { fontSize: "0.95rem" },
    },
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Tooltip: {
      defaultProps: {
        multiline: true,
        maw: 300,
        openDelay: 250,
        events: { hover: true, focus: true, touch: false },
      },
    },
    Modal: {
      defaultProps: {
        centered: true,
        overlayProps: { backgroundOpacity: 0.4 },
        closeButtonProps: { "aria-label": "Close" },
        // Hiding the scroll bar would make the body scroll, and unstick the page's header.
        removeScrollProps: { removeScrollBar: false },
        // The page has a banner already.
        attributes: { header: { role: "presentation" } },
      },
    },
    Menu: {
      defaultProps: { shadow: "md", position: "bottom-end", withInitialFocusPlaceholder: false },
    },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
    Skeleton: { defaultProps: { radius: 12 } },
  },
});

const variablesOf = (palette: Palette) => ({
  ...Object.fromEntries(Object.entries(palette).map(([name, color]) => [`--deck-${name}`, color])),
  "--mantine-color-dimmed": palette.muted,
});

/** Mantine's own `light` variants are heavy on a dark page; these are thin washes of colour. */
const darkWashes = Object.fromEntries(
  ["deck", "gray", "red", "orange", "yellow"].flatMap((name) => {
    const color = `--mantine-color-${name}`;
    const wash = (percent: number) =>
      `color-mix(in srgb, var(${color}-5) ${percent}%, transparent)`;
    return [
      [`${color}-light`, wash(18)],
      [`${color}-light-hover`, wash(26)],
      [`${color}-light-color`, `var(${color}-3)`],
    ];
  }),
);

/** Mantine's own shades of these give text less than the contrast of 4.5 that WCAG asks for. */
const legible = {
  both: { "--mantine-color-red-filled": "#c92a2a", "--mantine-color-red-filled-hover": "#b02525" },
  light: {
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-placeholder": "#707976",
    "--mantine-color-red-light-color": "#b02525",
    "--mantine-color-orange-light-color": "#a63c06",
    "--mantine-color-yellow-light-color": "#855400",
  },
  dark: { "--mantine-color-error": "#ff8787", "--mantine-color-placeholder": "#82908c" },
};

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: { ...variablesOf(palettes.light), ...legible.both, ...legible.light },
  dark: { ...variablesOf(palettes.dark), ...darkWashes, ...legible.both, ...legible.dark },
});
