// What the scheduler did with a thread. Blocked time is left blank.
import { palette } from "../../theme";
import type { TrackKind } from "./kind";
import { describeSpan } from "./spans";

export const states: TrackKind = {
  caption: () => "",
  help: "Green while running, amber while ready but kept off a core, blank while blocked",
  laneHeight: 6,
  paint(pen, box, bucket) {
    pen.fillStyle = bucket.name === "running" ? palette.value.device : palette.value.warm;
    pen.globalAlpha *= 0.25 + (0.75 * bucket.busy_percent) / 100;
    pen.fillRect(box.x, box.y, box.width, box.height);
  },
  describe: (bucket) => describeSpan(bucket, "states"),
};
