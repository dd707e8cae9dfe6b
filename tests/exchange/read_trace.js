// Prints what the trace engine of Chrome's developer tools makes of a trace: its tracks and arrows.
import { readFileSync } from "node:fs";

globalThis.DOMRect = class {};
const { Handlers, Helpers } = await import("@paulirish/trace_engine/models/trace/trace.js");
const { Meta, Flows } = Handlers.ModelHandlers;

const events = JSON.parse(readFileSync(process.argv[2], "utf8")).traceEvents;
Helpers.Trace.sortTraceEventsInPlace(events);
for (const handler of [Meta, Flows]) {
  handler.reset();
  for (const event of events) handler.handleEvent(event);
  await handler.finalize();
}

const describe = ({ entry, children }) =>
  [entry.name, Math.round(entry.ts * 1000), Math.round(entry.dur * 1000), ...children.map(describe)];
const tracks = {};
for (const [pid, threads] of Meta.data().threadsInProcess) {
  for (const [tid, { args }] of threads) {
    const slices = events.filter((event) => event.ph === "X" && event.pid === pid && event.tid === tid);
    tracks[args.name] = [...Helpers.TreeHelpers.treify(slices).tree.roots].map(describe);
  }
}
const arrows = Flows.data().flows.map((flow) => flow.map((event) => event.name));
console.log(JSON.stringify({ tracks, arrows }));
