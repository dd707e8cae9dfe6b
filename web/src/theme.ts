// Light or dark: the system's choice until the user makes one. Colours live in style/base.css.
import { computed, signal } from "@preact/signals";

const system = matchMedia("(prefers-color-scheme: dark)");
const preferred = () => localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
const theme = signal("");

function apply() {
  document.documentElement.dataset.theme = preferred();
  theme.value = preferred();
}

apply();
system.addEventListener("change", apply);

export function toggleTheme() {
  localStorage.setItem("theme", theme.value === "dark" ? "light" : "dark");
  apply();
}

/** The style sheet's colours, for drawing on a canvas. */
export const palette = computed(() => {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  return {
    isDark: theme.value === "dark",
    font: `11px ${colour("sans")}`,
    surface: colour("surface"),
    raised: colour("raised"),
    line: colour("line"),
    text: colour("text"),
    dim: colour("dim"),
    accent: colour("accent"),
    host: colour("host"),
    device: colour("device"),
    warm: colour("warm"),
  };
});

/** A fill on which `palette.text` is readable. */
export function fill(hue: number, saturation = 56): string {
  // Blue and violet look darker than the other hues.
  const lift = 11 * Math.max(0, Math.cos(((hue - 255) * Math.PI) / 180)) ** 3;
  return palette.value.isDark
    ? `hsl(${hue} ${saturation * 0.75}% ${33 + lift}%)`
    : `hsl(${hue} ${saturation}% 72%)`;
}

/** For a mark too thin to hold text, which must stand out from the background instead. */
export function ink(hue: number): string {
  return `hsl(${hue} 58% ${palette.value.isDark ? 54 : 48}%)`;
}

/** The same name always gets the same hue within the band. */
export function hueOf(name: string, first: number, last: number): number {
  let hash = 2166136261;
  for (let index = 0; index < name.length; index++)
    hash = Math.imul(hash ^ name.charCodeAt(index), 16777619);
  return first + ((last - first) * ((hash >>> 8) % 64)) / 63;
}
