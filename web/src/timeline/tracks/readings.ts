// A sensor or counter, from zero to its highest reading.
import { count, time } from "../../format";
import { palette } from "../../theme";
import type { TrackKind } from "./kind";

export const readings: TrackKind = {
  caption: ({ peak, unit }) => `≤ ${count(Number(peak?.toPrecision(3)))} ${unit}`,
  help: "From zero to the highest reading, which is given here",
  laneHeight: 34,
  paint(pen, box, { value }, { peak }) {
    const height = (box.height - 2) * Math.max(0, (value ?? 0) / (peak || 1));
    const top = box.y + box.height - height;
    pen.fillStyle = palette.value.warm;
    pen.fillRect(box.x, top - 1.5, box.width, 1.5);
    pen.globalAlpha *= 0.45;
    pen.fillRect(box.x, top, box.width, height);
  },
  describe: (bucket, { owner, unit }) => ({
    heading: `${count(bucket.value ?? 0)} ${unit}`,
    lines: [
      bucket.count > 1
        ? `The highest of ${count(bucket.count)} readings of ${owner} here`
        : `${owner} at ${time(bucket.end_ns)}`,
    ],
  }),
};
