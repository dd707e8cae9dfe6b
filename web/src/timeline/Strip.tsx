// The whole capture in miniature, above the ruler of what is in view.
import { useTable } from "../api";
import { duration, time } from "../format";
import { go, type Range } from "../state";
import { palette } from "../theme";
import { type Pen, usePaint, useSize } from "../ui/canvas";
import { paintRange, TICK_SPACING } from "./paint";
import { draggedRange, dragRange, type RangeField, shownRange } from "./pointer";
import { Scale, whole as wholeRun } from "./viewport";

/** How many threads and queues were busy during one pixel. */
interface Activity {
  host: number;
  device: number;
}

function paintActivity(pen: Pen, activity: Activity[], height: number) {
  const half = height / 2 - 3;
  for (const [index, side] of (["host", "device"] as const).entries()) {
    const peak = Math.max(1, ...activity.map((pixel) => pixel[side]));
    pen.fillStyle = palette.value[side];
    activity.forEach((pixel, x) => {
      const bar = pixel[side] && Math.max(1, (half * pixel[side]) / peak);
      pen.fillRect(x, ((index + 1) * height) / 2 - 1 - bar, 1, bar);
    });
  }
}

interface StripProps {
  label: string;
  capture: string;
  whole: Range;
  width: number;
  /** What a drag sets. */
  field: RangeField;
  range: Range | null;
  /** Gets a frame, unless it is the whole. */
  view?: Range;
}

export function Strip({ label, capture, whole, width, field, range, view = whole }: StripProps) {
  const { ref, height } = useSize<HTMLCanvasElement>();
  const scale = new Scale(whole, width);
  const parameters = { capture, to: whole.to, width };
  const activity = useTable<Activity>(width ? { path: "activity", parameters } : null);
  const [shown, colours] = [draggedRange(field) ?? range, palette.value];
  usePaint(ref, (pen) => {
    paintActivity(pen, activity.value?.rows ?? [], height);
    if (shown) paintRange(pen, scale, shown, 0, height);
    if (view === whole) return;
    pen.strokeStyle = colours.text;
    const left = Math.round(scale.x(view.from));
    pen.strokeRect(
      left + 0.5,
      0.5,
      Math.max(1, Math.round(scale.x(view.to)) - left - 1),
      height - 1,
    );
  });
  return (
    <canvas
      class="strip"
      ref={ref}
      style={{ width }}
      aria-label={label}
      onPointerDown={(event) => dragRange(event, scale, field, () => go({ [field]: null }))}
    />
  );
}

const MEASURE_ROOM = 40;
const LETTER_WIDTH = 7;

export function Ruler({ scale }: { scale: Scale }) {
  const { stepNs, moments } = scale.ticks(TICK_SPACING);
  const range = shownRange.value;
  const left = Math.max(0, scale.x(range?.from ?? 0));
  const right = Math.min(scale.width, scale.x(range?.to ?? 0));
  const text = (moment: number) => time(moment, stepNs, wholeRun.value.to);
  const hasRoom = (moment: number) =>
    scale.x(moment) + LETTER_WIDTH * text(moment).length < scale.width;
  // The figure may be wider than its range, and must not leave the ruler.
  const middle = (left + right) / 2;
  const side =
    middle < MEASURE_ROOM ? "start" : middle > scale.width - MEASURE_ROOM ? "end" : "center";
  return (
    <div class="ruler">
      {moments.filter(hasRoom).map((moment, index) => (
        <span key={index} style={{ left: Math.round(scale.x(moment)) }}>
          {text(moment)}
        </span>
      ))}
      {range && right > left && (
        <div class="measure" style={{ left, width: right - left, justifyContent: side }}>
          <b>{duration(range.to - range.from)}</b>
        </div>
      )}
    </div>
  );
}
