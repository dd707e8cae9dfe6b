import type { TrackKind } from "./kind";
import { readings } from "./readings";
import { samples } from "./samples";
import { calls, draws, frames, groups, kernels, markers, others, pauses, transfers } from "./spans";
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
  frames,
  groups,
  draws,
  readings,
};

export function trackKind(name: string): TrackKind {
  return trackKinds[name] ?? others;
}
