// Numbers in human units, as the command line prints them.
import type { Cell, Column, ColumnType } from "./api";

/** Three significant digits in the largest unit that keeps a digit before the point. */
function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= step - 0.5; unit++) value /= step;
  const size = Math.abs(value);
  return `${value.toFixed(unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

export function duration(ns: number): string {
  return scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

export function bytes(size: number): string {
  return scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

export function count(value: number): string {
  const isSmall = Math.abs(value) < 1000 && !Number.isInteger(value);
  return isSmall ? `${Number(value.toPrecision(4))}` : Math.round(value).toLocaleString("en-US");
}

export function percent(value: number): string {
  return value > 0 && value < 0.05 ? "<0.1%" : `${value.toFixed(1)}%`;
}

/**
 * A moment, with as many digits as tell it from one that is `stepNs` away. Where all that are shown
 * come before `latestNs`, the unit may be smaller.
 */
export function time(ns: number, stepNs = 1000, latestNs = Infinity): string {
  const [digits, unit] = latestNs < 1e6 ? [3, "µs"] : latestNs < 1e9 ? [6, "ms"] : [9, "s"];
  const decimals = Math.min(digits, Math.max(0, digits - Math.floor(Math.log10(stepNs))));
  return `${(ns / 10 ** digits).toFixed(decimals).replace(/(?<=\.(\d{3})+)(?=\d)/g, "\u202f")} ${unit}`;
}

export function rate(value: number, unit: string): string {
  return scaled(
    value,
    1000,
    ["", "k", "M", "G", "T"].map((prefix) => `${prefix}${unit}/s`),
  );
}

const formats: Partial<Record<ColumnType, (value: number) => string>> = {
  count,
  real: count,
  duration,
  time,
  bytes,
  percent,
  bandwidth: (value) => rate(value, "B"),
};

export function cellText(type: ColumnType, cell: Cell | undefined): string {
  if (typeof cell !== "number") return cell ?? "–";
  return formats[type]?.(cell) ?? `${cell}`;
}

/** A column whose name starts with `is_` holds 1 or 0. */
export function valueText({ name, type }: Column, cell: Cell | undefined): string {
  if (name.startsWith("is_") && (cell === 0 || cell === 1)) return cell ? "yes" : "no";
  return cellText(type, cell);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const ACRONYMS = /\b(api|cpu|dram|gpu|id|ipc|lds|pid|tid|tlb|[sv]gpr)(s?)\b/g;

export function title(name: string): string {
  const words = name.replaceAll(/[_-]/g, " ");
  return capitalized(
    words
      .replace(ACRONYMS, (_, word, plural) => word.toUpperCase() + plural)
      .replace(
        /open([cg]l)( c$| c(?= ))?/,
        (_, api, language = "") => `Open${`${api}${language}`.toUpperCase()}`,
      )
      .replace("gflops", "GFLOP/s"),
  );
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Values carry their unit, so the title drops the one in the column's name. */
export function columnTitle({ name, type }: Column): string {
  if (type === "percent") return `${title(name.replace(/_?percent$/, ""))} %`.trim();
  if (name === "status_name") return "Status";
  if (name === "status" && type === "integer") return "Status code";
  const [, quantity, unit] = /^(.+)_(joules|watts)$/.exec(name) ?? [];
  if (quantity) return `${title(quantity)} (${unit === "joules" ? "J" : "W"})`;
  if (type === "bandwidth") return title(name.replace(/(^|_)bytes_per_second$/, "") || "bandwidth");
  return title(type in formats ? name.replace(/_(ns|bytes)$/, "") : name.replace(/^is_/, ""));
}
