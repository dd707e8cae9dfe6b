import type { Pen } from "../../ui/canvas";
import type { Tip } from "../../ui/tooltip";

export interface Track {
  id: number;
  kind: string;
  /** A process, a device, or the counters. */
  section: string;
  /** A thread, a queue or a sensor. Neighbouring tracks may share one. */
  owner: string;
  tid: number | null;
  lanes: number;
  unit: string | null;
  peak: number | null;
}

/** One span, or about a pixel's worth of them, known by the longest. */
export interface Bucket {
  track: number;
  lane: number;
  start_ns: number;
  end_ns: number;
  count: number;
  /** The share of the bucket's time, or of a pixel's if that is longer, that its spans fill. */
  busy_percent: number;
  id: number | null;
  name: string;
  value: number | null;
  is_match: number;
}

/** Where a bucket lies on the canvas. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface TrackKind {
  /** Beside the owner's name. */
  caption: (track: Track) => string;
  help: string;
  laneHeight: number;
  /** What a click selects: `calls` or `commands`. */
  selects?: string;
  /** Whether two neighbours are drawn as one. */
  joins?: (first: Bucket, second: Bucket, pixelNs: number) => boolean;
  paint: (pen: Pen, box: Box, bucket: Bucket, track: Track) => void;
  describe: (bucket: Bucket, track: Track) => Tip;
}
