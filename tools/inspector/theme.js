// The colours of the canvases, which follow the system's theme as style.css does.

const THEMES = {
  light: {
    ink: "#1b1d22", soft: "#7d838d", paper: "#ffffff", floor: "#f7f5f0", wall: "#4a4f5a", faint: "#9aa0aa", link: "#882255", fills: 1,
    groups: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#882255", "#999933", "#44aa99", "#5d636e"],
    scores: [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]],
  },
  dark: {
    ink: "#e8eaee", soft: "#9098a4", paper: "#15171b", floor: "#22252b", wall: "#687080", faint: "#6b7380", link: "#ee88bb", fills: 0.3,
    groups: ["#56b4e9", "#ff8a3d", "#2fd3a0", "#e89cc6", "#f0c040", "#a99bff", "#ff6f91", "#c5c95a", "#7fdccf", "#aab0b9"],
    scores: [[104, 50, 140], [72, 104, 176], [33, 155, 150], [94, 201, 98], [253, 231, 37]],
  },
};
const DARK = matchMedia("(prefers-color-scheme: dark)");

const theme = {};
const takeTheme = () => Object.assign(theme, DARK.matches ? THEMES.dark : THEMES.light);
takeTheme();
