// Tracks of named things that start and end: calls, commands and markers.

import { count, duration, percent, time } from "../../format";
import { field } from "../../state";
import { fill, hueOf, ink, palette } from "../../theme";
import { label, type Pen } from "../../ui/canvas";
import type { Box, Bucket, TrackKind } from "./kind";

export function paintSpan(pen: Pen, box: Box, bucket: Bucket, hue: number) {
  const isWide = box.width > 3;
  pen.fillStyle = isWide ? fill(hue) : ink(hue);
  // A pixel that is mostly idle is paler, but a lone short span or a match must stay in sight.
  pen.globalAlpha *= isWide || field("search") ? 1 : 0.5 + (0.4 * bucket.busy_percent) / 100;
  pen.fillRect(box.x, box.y, box.width - (isWide ? 0.7 : 0), box.height);
  pen.fillStyle = palette.value.text;
  const left = Math.max(box.x, 0);
  label(pen, bucket.name, left, box.y + box.height / 2, box.x + box.width - left);
}

export function describeSpan(bucket: Bucket, plural: string) {
  const lines =
    bucket.count > 1
      ? [
          `The longest of ${count(bucket.count)} ${plural} here`,
          `Together they fill ${percent(bucket.busy_percent)} of the time`,
        ]
      : [`${duration(bucket.end_ns - bucket.start_ns)}, from ${time(bucket.start_ns)}`];
  return { heading: bucket.name, lines };
}

function spans(plural: string, help: string, hues: [number, number], selects?: string): TrackKind {
  return {
    caption: () => plural,
    help,
    laneHeight: 20,
    selects,
    paint: (pen, box, bucket) => paintSpan(pen, box, bucket, hueOf(bucket.name, ...hues)),
    describe: (bucket) => describeSpan(bucket, plural),
  };
}

export const markers = spans("markers", "Ranges that the program named itself", [300, 350]);
export const calls = spans("calls", "API calls, from entry to return", [210, 275], "calls");
export const kernels = spans(
  "kernels",
  "Kernels, while they ran on the device",
  [110, 195],
  "commands",
);
export const transfers = spans(
  "transfers",
  "Reads, writes, copies, fills and maps",
  [15, 50],
  "commands",
);
export const frames = spans("frames", "From one swap's return to the next", [40, 70], "calls");
export const groups = spans(
  "debug groups",
  "From the program's push to its pop",
  [300, 350],
  "calls",
);
export const draws = spans(
  "draws",
  "Draws, clears, blits and dispatches, between their timestamps on the GPU",
  [110, 195],
  "calls",
);
export const pauses = spans("pauses", "Recording was paused, or this was not kept", [0, 0]);
export const others = spans("spans", "", [300, 350]);
