// Stepwell's look: the green of deep water, on warm stone.

import { createTheme, type CSSVariablesResolver } from "@mantine/core";
import { words } from "@/ui/words";

const FONTS = `"Inter Variable", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", system-ui, sans-serif`;
const closeButtonProps = { "aria-label": words.close };

// prettier-ignore
export const theme = createTheme({
  primaryColor: "well",
  primaryShade: 7,
  colors: {
    well: ["#ebf8f5", "#d5f0ea", "#a9e1d6", "#74d0c0", "#45bba9", "#23a392", "#148d80", "#0d7a70", "#0b635c", "#0a4d49"],
    gray: ["#f7f6f3", "#f0efea", "#e6e4de", "#d9d7d0", "#c2c0b8", "#9a9992", "#6a6d69", "#4b504d", "#323836", "#1c2221"],
    dark: ["#e2e8e7", "#bdc7c5", "#9caaa7", "#6f7e7b", "#364341", "#2a3533", "#202a29", "#18201f", "#111817", "#0b100f"],
    red: ["#fdf1f0", "#fbe0dd", "#f7bfba", "#f29b93", "#ec776d", "#e2564b", "#d13f34", "#bb3026", "#9e271f", "#802019"],
  },
  black: "#1c2221",
  fontFamily: FONTS,
  headings: {
    fontFamily: FONTS,
    fontWeight: "650",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9375rem" } },
  },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    Modal: { defaultProps: { closeButtonProps, radius: "lg" }, styles: { title: { fontWeight: 650 } } },
    Drawer: { defaultProps: { closeButtonProps }, styles: { title: { fontWeight: 650 } } },
    Notification: { defaultProps: { closeButtonProps, withBorder: true } },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
    Badge: { styles: { root: { textTransform: "none", letterSpacing: 0, fontWeight: 600 } } },
  },
});

/** Mantine's own quiet colours are too faint to meet WCAG AA. */
export const cssVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5f6561",
    "--mantine-color-placeholder": "#737672",
    "--mantine-color-error": colors.red[7],
    "--mantine-color-anchor": colors.well[7],
  },
  dark: {
    "--mantine-color-dimmed": colors.dark[2],
    "--mantine-color-placeholder": "#899794",
    "--mantine-color-error": colors.red[3],
    "--mantine-color-anchor": colors.well[3],
  },
});
