import type { TrackKind } from "./kind";
import { readings } from "./readings";
import { samples } from "./samples";
import { calls, kernels, markers, others, pauses, transfers } from "./spans";
import { states } from "./states";

/** By the name that the server gives the kind. */
const trackKinds: Record<string, TrackKind> = {
  pauses,
  samples,
  states,
  markers,
  calls,
  kernels,
  transfers,
  readings,
};

export function trackKind(name: string): TrackKind {
  return trackKinds[name] ?? others;
}
