// Everything that decides what the page shows lives in the address, so reload and Back work.
import { computed, type ReadonlySignal, signal } from "@preact/signals";

export type Key =
  | "capture"
  | "against" // the capture to compare with
  | "before" // its range, where that is not the same
  | "comparing" // how: "" as a table, or "flame"
  | "mode"
  | "panel"
  | "table"
  | "range" // what the panels obey, as FROM-TO in nanoseconds
  | "threads"
  | "window" // what the timeline shows
  | "folded" // only the strip and the ruler
  | "flipped" // the sections that were folded or unfolded, as their keys between NULs
  | "selected" // calls:ID or commands:ID
  | "search"
  | "sort"
  | "wide" // all columns
  | "find"
  | "page"
  | "kernel"
  | "object" // as PID:Buffer#3
  | "variant"
  | "metric" // that gives a kernel's lines their heat
  | "function"
  | "place" // the marked line, as matmul.c:42
  | "excerpt" // FILE_ID:LINE, to show even without samples
  | "event"
  | "root"
  | "inverted"
  | "sql"
  | "target"
  | "beside" // a second target
  | "result"
  | "options"
  | "global"
  | "local"
  | "arguments"
  | "tool" // the Debug mode's panel
  | "subject" // of that panel, as Buffer#3
  | "watched" // the multi-watch's expression
  | "across"; // "" for the work-group, or "range"

export type Change = Partial<Record<Key, string | number | null>>;

export interface Range {
  from: number;
  to: number;
}

/** Moves the token out of the address, so that a copied link does not carry it. */
function readAddress(): URLSearchParams {
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  if (token) {
    localStorage.setItem("token", token);
    fields.delete("token");
    history.replaceState(null, "", `#${fields}`);
    generation.value++;
  }
  return fields;
}

/** Rises when what the server would answer has changed, as when a live capture grows. */
export const generation = signal(0);

const address = signal(readAddress());
const fields = new Map<Key, ReadonlySignal<string>>();
let pendingWrite: number | undefined;

addEventListener("popstate", () => {
  clearTimeout(pendingWrite);
  address.value = readAddress();
});

/** One field of the address, or "". A component that reads it renders again when it changes. */
export function field(key: Key): string {
  const value = fields.get(key) ?? computed(() => address.value.get(key) ?? "");
  fields.set(key, value);
  return value.value;
}

function changed(change: Change): URLSearchParams {
  const next = new URLSearchParams(address.peek());
  for (const [key, value] of Object.entries(change)) {
    if (value === null || value === "") next.delete(key);
    else next.set(key, String(value));
  }
  return next;
}

function writeAddress() {
  clearTimeout(pendingWrite);
  history.replaceState(null, "", `#${address.peek()}`);
}

/** A step that Back undoes. */
export function go(change: Change) {
  const next = changed(change);
  if (`${next}` === `${address.peek()}`) return;
  writeAddress();
  history.pushState(null, "", `#${next}`);
  address.value = next;
}

/** A change too small for the history. Browsers limit how often the address may be written. */
export function adjust(change: Change) {
  address.value = changed(change);
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(writeAddress, 150);
}

/** Leaves behind all that belonged to the capture before. */
export function openCapture(capture: number | null, change: Change = {}) {
  go({
    ...Object.fromEntries([...address.peek().keys()].map((key) => [key, null])),
    capture,
    ...change,
  });
}

/** Forgets how the table before was sorted, searched and paged. */
export const FRESH_TABLE: Change = { sort: null, find: null, page: null, wide: null };

export function openPanel(panel: string, change: Change = {}) {
  go({ ...FRESH_TABLE, mode: null, panel, ...change });
}

export function openSource(name: string, change: Change = {}) {
  openPanel("source", { function: name, place: null, excerpt: null, ...change });
}

export function openKernelSource(kernel: string, change: Change = {}) {
  openPanel("kernel-source", { kernel, variant: null, place: null, ...change });
}

export function parseRange(text: string): Range | null {
  const [, from, to] = /^(\d{1,18})-(\d{1,18})$/.exec(text) ?? [];
  return Number(from) < Number(to) ? { from: Number(from), to: Number(to) } : null;
}

export function rangeText(range: Range): string {
  return `${Math.round(range.from)}-${Math.round(range.to)}`;
}

export const chosenRange = computed(() => parseRange(field("range")));
export const chosenThreads = computed(() => field("threads").split(",").filter(Boolean));

/** The range and threads that every panel obeys, as parameters for the server. */
export const filter = computed(() => ({
  from: chosenRange.value?.from,
  to: chosenRange.value?.to,
  tids: field("threads"),
  event: field("event"),
}));
