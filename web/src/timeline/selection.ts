// The selected call or command, with the other end of its link.
import { signal } from "@preact/signals";
import { ask, type Table, useLoad } from "../api";
import { type Change, field, go, type Range } from "../state";
import type { Place } from "./layout";
import { around, viewport, windowText } from "./viewport";

export interface Selection {
  /** Which of the two was chosen: `calls` or `commands`. */
  subject: string;
  calls: Table;
  commands: Table;
  callPlace?: Place;
  commandPlace?: Place;
}

/** A track that the timeline should scroll to. */
export const wantedTrack = signal<{ id: number } | null>(null);

const LEAST_VISIBLE_SHARE = 1 / 200;

export function reveal(range: Range, change: Change = {}) {
  const { from, to } = viewport.value;
  const isInSight =
    range.from >= from &&
    range.to <= to &&
    range.to - range.from >= (to - from) * LEAST_VISIBLE_SHARE;
  go(isInSight ? change : { ...change, window: windowText(around(range)) });
}

export function revealPlace(place: Place, selected: string | null) {
  wantedTrack.value = { id: place.track };
  reveal({ from: place.start_ns, to: place.end_ns }, { selected, folded: null });
}

async function locate(subject: string, id: unknown): Promise<Place | undefined> {
  if (typeof id !== "number") return undefined;
  return (await ask<Place>({ path: "locate", parameters: { subject, id } })).rows[0];
}

function parse(selected: string): [subject: string, id: number] {
  const [subject, id] = selected.split(":");
  return [subject === "commands" ? subject : "calls", Math.trunc(Number(id)) || 0];
}

let selectCount = 0;

/** Selects `calls:ID` or `commands:ID`, and brings it into sight. */
export async function select(selected: string) {
  const [turn, capture] = [++selectCount, field("capture")];
  const place = await locate(...parse(selected)).catch(() => undefined);
  // Answers can overtake each other.
  if (turn !== selectCount || capture !== field("capture")) return;
  if (place) revealPlace(place, selected);
  else go({ selected });
}

async function load(selected: string): Promise<Selection> {
  const [subject, id] = parse(selected);
  const key = subject === "calls" ? "call_id" : "id";
  const commands = await ask({ path: "sql", body: `SELECT * FROM commands WHERE ${key} = ${id}` });
  const callId = subject === "calls" ? id : Number(commands.rows[0]?.call_id ?? 0);
  const [calls, callPlace, commandPlace] = await Promise.all([
    ask({ path: "sql", body: `SELECT * FROM calls WHERE id = ${callId}` }),
    locate("calls", callId),
    locate("commands", commands.rows[0]?.id),
  ]);
  return { subject, calls, commands, callPlace, commandPlace };
}

export function useSelection() {
  const selected = field("selected");
  return useLoad(selected || null, () => load(selected));
}
