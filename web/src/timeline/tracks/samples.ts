// CPU activity: an area chart from afar, and the sampled functions from close by.
import { count, percent } from "../../format";
import { hueOf, palette } from "../../theme";
import type { TrackKind } from "./kind";
import { paintSpan } from "./spans";

const NAMED_FROM_WIDTH = 8;

export const samples: TrackKind = {
  caption: () => "CPU",
  help: "How much of the time the thread ran, by its samples",
  laneHeight: 22,
  joins(first, second, pixelNs) {
    const length = second.end_ns - second.start_ns;
    const isNext = second.start_ns - first.end_ns < length / 4;
    return isNext && first.name === second.name && length >= (NAMED_FROM_WIDTH + 1) * pixelNs;
  },
  paint(pen, box, bucket) {
    if (box.width >= NAMED_FROM_WIDTH) {
      paintSpan(pen, box, bucket, hueOf(bucket.name, 195, 235));
      return;
    }
    const height = Math.max(1, (box.height * bucket.busy_percent) / 100);
    pen.fillStyle = palette.value.host;
    pen.fillRect(box.x, box.y + box.height - height, box.width, height);
  },
  describe: ({ name, count: samples, busy_percent }) => ({
    heading: name,
    lines: [
      samples > 1
        ? `One of ${count(samples)} samples here, ${percent(busy_percent)} busy`
        : "One sample",
    ],
  }),
};
