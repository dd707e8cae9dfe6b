// The debugging session on the server: its status, its views, and what can be done to it.
import { batch, computed, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import {
  type Answer,
  ask,
  type Parameters,
  type Question,
  type Refusal,
  type Row,
  type Table,
  useLoad,
} from "../api";

export interface Status {
  session: number;
  kind: "program" | "process" | "capture";
  title: string;
  version: number;
  stop_count: number;
  event_count: number;
  state: "ready" | "running" | "host" | "kernel" | "ended";
  reason: string;
  breakpoint: number;
  is_pausing: number;
  message: string;
  kernel: string;
  dimensions: number;
  /** These five are written as "7,1,0". */
  global_offset: string;
  global_size: string;
  item: string;
  local_id: string;
  group: string;
  agreement: "matches" | "differs" | "unknown";
  comparison: string;
  has_opengl: number;
}

/** Null where there is no session; undefined until the server has said. */
export const status = signal<Status | null | undefined>(undefined);
/** The last status that was not "running". The panels show this one, so a step does not flicker. */
export const stop = signal<Status | null>(null);
/** Why the last action failed. */
export const complaint = signal<Refusal | null>(null);
/** Actions that the server has not answered yet. */
export const pendingCount = signal(0);
/** A row of the view `stack`. */
export const frame = signal(0);
export const isHexadecimal = signal(false);

export const isInKernel = computed(() => stop.value?.state === "kernel");
export const isStopped = computed(() => isInKernel.value || stop.value?.state === "host");

// A view is asked for again when the stamp that it was given changes.
export const eachStop = computed(
  () => `${stop.value?.session} ${stop.value?.stop_count} ${stop.value?.state}`,
);
export const eachChange = computed(() => `${status.value?.session} ${status.value?.version}`);
export const eachChangeAtRest = computed(() => `${stop.value?.session} ${stop.value?.version}`);
export const eachEvent = computed(() => `${status.value?.session} ${status.value?.event_count}`);

export function numbers(triple: string): number[] {
  return triple.split(",").map(Number);
}

/** Answers can overtake each other, so an older one is dropped. */
function take({ rows: [next] }: Table<Status>) {
  const known = status.peek();
  const isStale =
    next &&
    known?.session === next.session &&
    (next.version - known.version || next.event_count - known.event_count) <= 0;
  if (isStale) return;
  batch(() => {
    status.value = next ?? null;
    if (next?.session !== known?.session) stop.value = null;
    if (!next || next.state === "running") return;
    if (next.stop_count !== stop.peek()?.stop_count) frame.value = 0;
    stop.value = next;
  });
}

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The server holds each question until something changes. */
async function follow(signal: AbortSignal) {
  while (!signal.aborted) {
    const { session, version, event_count } = status.peek() ?? {};
    const parameters = { session, version, event_count };
    take(await ask<Status>({ path: "debug_status", parameters, signal }));
    await pause(status.peek() ? 30 : 1000);
  }
}

export function useFollowing() {
  useEffect(() => {
    const leaving = new AbortController();
    follow(leaving.signal).catch((refusal: Refusal) => {
      if (!leaving.signal.aborted) complaint.value = refusal;
    });
    return () => leaving.abort();
  }, []);
}

export function complain(refusal: Refusal): false {
  complaint.value = refusal;
  return false;
}

async function post(question: Question): Promise<boolean> {
  complaint.value = null;
  try {
    take(await ask<Status>(question));
    return true;
  } catch (refusal) {
    return complain(refusal as Refusal);
  }
}

let latest = Promise.resolve(true);

/** Keys pressed in a hurry all count, in their order. */
export function inTurn(work: () => Promise<boolean>): Promise<boolean> {
  pendingCount.value++;
  latest = latest.then(work).finally(() => pendingCount.value--);
  return latest;
}

export function actNow(action: string, parameters: Parameters = {}, body = "") {
  return post({
    path: "debug_action",
    parameters: { action, frame: frame.peek(), ...parameters },
    body,
  });
}

export function act(action: string, parameters: Parameters = {}, body = "") {
  return inTurn(() => actNow(action, parameters, body));
}

/** A long replay is not compared with the device until this is asked for. */
export function compareWithDevice() {
  return inTurn(() => ask(debugQuestion("comparison")).then(() => true, complain));
}

export function openCaptureSession() {
  return inTurn(() => post({ path: "debug_open", body: "" }));
}

/** The server ignores the stamp. */
export function debugQuestion(
  view: string,
  parameters: Parameters = {},
  stamp = eachStop,
): Question {
  return {
    path: "debug_view",
    parameters: { view, ...parameters, stamp: stamp.value },
    body: "",
    isSteady: true,
  };
}

/** Where a question fails only because the session has moved on, the answer before it stays. */
export function useStopLoad<Value>(key: string | null, load: () => Promise<Value>): Answer<Value> {
  const answer = useLoad(key, load, true);
  const kept = useRef<Value>();
  const isMoving = () =>
    answer.isLoading || pendingCount.value > 0 || status.value?.state === "running";
  if (answer.refusal && kept.current && isMoving())
    return { value: kept.current, isLoading: answer.isLoading };
  kept.current = answer.value;
  return answer;
}

/** Null parameters ask nothing. */
export function useView<Shape = Row>(
  view: string,
  parameters: Parameters | null = {},
  stamp = eachStop,
) {
  const question = parameters && debugQuestion(view, parameters, stamp);
  return useStopLoad(question && JSON.stringify(question), () => ask<Shape>(question as Question));
}

/** What every question about an expression carries. */
export const scope = computed(() => ({
  frame: frame.value,
  hexadecimal: isHexadecimal.value ? 1 : null,
}));
