import type { TrackKind } from "./kind";
import { readings } from "./readings";
import { samples } from "./samples";
import { calls, kernels, markers, transfers } from "./spans";
import { states } from "./states";

/** By the name that the server gives the kind. */
export const trackKinds: Record<string, TrackKind> = {
  samples,
  states,
  markers,
  calls,
  kernels,
  transfers,
  readings,
};
