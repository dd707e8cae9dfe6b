import type { Range } from "../state";
import { palette } from "../theme";
import type { Pen } from "../ui/canvas";
import { type Band, boxOf, type Layout, type Place } from "./layout";
import type { Selection } from "./selection";
import type { Box, Bucket } from "./tracks/kind";
import type { Scale } from "./viewport";

export const TICK_SPACING = 120;

export interface Scene {
  scale: Scale;
  layout: Layout;
  /** Those in sight. */
  bands: Band[];
  scrollTop: number;
  height: number;
  buckets: Bucket[];
  selection?: Selection;
  range: Range | null;
}

function paintBackground(pen: Pen, { scale, bands, scrollTop, height }: Scene) {
  pen.fillStyle = palette.value.line;
  pen.globalAlpha = 0.5;
  for (const moment of scale.ticks(TICK_SPACING).moments)
    pen.fillRect(Math.round(scale.x(moment)), scrollTop, 1, height);
  pen.globalAlpha = 1;
  for (const band of bands) {
    const isHeading = !band.tracks.length;
    pen.fillStyle = isHeading ? palette.value.raised : palette.value.line;
    const thickness = isHeading ? band.height : 1;
    pen.fillRect(0, band.top + band.height - thickness, scale.width, thickness);
  }
}

function paintBuckets(pen: Pen, { scale, layout, buckets }: Scene) {
  for (let index = 0; index < buckets.length; index++) {
    let bucket = buckets[index] as Bucket;
    const placed = layout.byId.get(bucket.track);
    if (!placed) continue;
    for (let next = buckets[index + 1]; next?.track === bucket.track; next = buckets[++index + 1]) {
      if (!placed.kind.joins?.(bucket, next, scale.pixelNs)) break;
      bucket = { ...bucket, end_ns: next.end_ns };
    }
    pen.globalAlpha = bucket.is_match ? 1 : 0.2;
    placed.kind.paint(pen, boxOf(bucket, placed, scale), bucket, placed.track);
  }
  pen.globalAlpha = 1;
}

/** From the call down to the start of its command. */
function paintArrow(pen: Pen, call: Box, command: Box) {
  const [fromY, toY] = [call.y + call.height, command.y];
  const middle = (fromY + toY) / 2;
  pen.beginPath();
  pen.moveTo(call.x, fromY);
  pen.bezierCurveTo(call.x, middle, command.x, middle, command.x, toY - 6);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(command.x, toY);
  pen.lineTo(command.x - 4, toY - 7);
  pen.lineTo(command.x + 4, toY - 7);
  pen.fill();
}

function paintSelection(pen: Pen, { scale, layout, selection }: Scene) {
  function outline(place?: Place): Box | undefined {
    const placed = place && layout.byId.get(place.track);
    const box = placed && boxOf(place, placed, scale);
    if (box) pen.strokeRect(box.x, box.y, box.width, box.height);
    return box;
  }
  pen.strokeStyle = pen.fillStyle = palette.value.text;
  pen.lineWidth = 1.5;
  const [call, command] = [outline(selection?.callPlace), outline(selection?.commandPlace)];
  // An end that is out of sight is drawn at the edge, or the arrow would miss its track.
  const inSight = (box: Box) => ({ ...box, x: Math.max(-8, Math.min(box.x, scale.width + 8)) });
  if (call && command) paintArrow(pen, inSight(call), inSight(command));
}

/** Veils what lies outside the range. */
export function paintRange(pen: Pen, scale: Scale, range: Range, top: number, height: number) {
  const [left, right] = [Math.round(scale.x(range.from)), Math.round(scale.x(range.to))];
  pen.fillStyle = palette.value.surface;
  pen.globalAlpha = 0.6;
  pen.fillRect(0, top, left, height);
  pen.fillRect(right, top, Math.max(0, scale.width - right), height);
  pen.globalAlpha = 1;
  pen.fillStyle = palette.value.accent;
  for (const edge of [left, right - 1]) pen.fillRect(edge, top, 1, height);
}

export function paintScene(pen: Pen, scene: Scene) {
  pen.translate(0, -scene.scrollTop);
  paintBackground(pen, scene);
  paintBuckets(pen, scene);
  if (scene.range) paintRange(pen, scene.scale, scene.range, scene.scrollTop, scene.height);
  paintSelection(pen, scene);
}
