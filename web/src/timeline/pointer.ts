// What the mouse does on the timeline.
import { computed, signal } from "@preact/signals";
import { chosenRange, go, type Range, rangeText } from "../state";
import { drag } from "../ui/drag";
import { showTip } from "../ui/tooltip";
import { boxOf } from "./layout";
import type { Scene } from "./paint";
import { around, pan, type Scale, show, zoom } from "./viewport";

const REACH = 4;

/** A field of the address that holds a range. */
export type RangeField = "range" | "before";

const dragged = signal<(Range & { field: RangeField }) | null>(null);

export function draggedRange(field: RangeField): Range | null {
  return dragged.value?.field === field ? dragged.value : null;
}

/** The chosen range, or the one being dragged out. */
export const shownRange = computed(() => draggedRange("range") ?? chosenRange.value);

/** Where the pointer last was, from 0 to 1: the keyboard zooms there too. */
export const anchor = { share: 0.5 };

export function dragRange(press: PointerEvent, scale: Scale, field: RangeField, click: () => void) {
  const left = press.clientX - press.offsetX;
  function rangeTo({ clientX }: PointerEvent): Range {
    const ends = [scale.time(press.offsetX), scale.time(clientX - left)];
    return { from: Math.min(...ends), to: Math.max(...ends) };
  }
  drag(press, {
    move: (event) => {
      dragged.value = { ...rangeTo(event), field };
    },
    end: (event) => {
      go({ [field]: rangeText(rangeTo(event)), page: null });
      dragged.value = null;
    },
    click,
  });
}

function dragView(press: PointerEvent, scale: Scale) {
  let lastX = press.clientX;
  drag(press, {
    move: ({ clientX }) => {
      pan((lastX - clientX) / scale.width);
      lastX = clientX;
    },
  });
}

/** The bucket nearest to the pointer in its lane, within reach. */
function hit({ buckets, layout, scale, scrollTop }: Scene, { offsetX, offsetY }: MouseEvent) {
  const y = offsetY + scrollTop;
  const near = buckets.flatMap((bucket) => {
    const placed = layout.byId.get(bucket.track);
    if (!placed) return [];
    const box = boxOf(bucket, placed, scale);
    const distance = Math.max(box.x - offsetX, offsetX - box.x - box.width, 0);
    const isNear = distance <= REACH && y >= box.y - 1 && y <= box.y + box.height;
    return isNear ? [{ bucket, distance, ...placed }] : [];
  });
  return near.sort((first, second) => first.distance - second.distance)[0];
}

export function pointerHandlers(scene: Scene) {
  const { scale } = scene;
  return {
    onWheel(event: WheelEvent) {
      event.preventDefault();
      showTip(null);
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      // A pinch arrives as a wheel with Ctrl, in much smaller steps.
      const pace = event.ctrlKey ? 0.01 : 0.003;
      if (isSideways) pan(((event.deltaX || event.deltaY) * unit) / scale.width);
      else zoom(Math.exp(event.deltaY * unit * pace), event.offsetX / scale.width);
    },
    onPointerDown(event: PointerEvent) {
      const found = hit(scene, event);
      const selected = found?.kind.selects ? `${found.kind.selects}:${found.bucket.id}` : null;
      if (event.shiftKey || event.button === 1) dragView(event, scale);
      else if (event.button === 0) dragRange(event, scale, "range", () => go({ selected }));
    },
    onPointerMove(event: PointerEvent) {
      anchor.share = event.offsetX / scale.width;
      const found = event.buttons ? undefined : hit(scene, event);
      showTip(found?.kind.describe(found.bucket, found.track) ?? null, event);
    },
    onDblClick(event: MouseEvent) {
      const bucket = hit(scene, event)?.bucket;
      if (bucket) show(around({ from: bucket.start_ns, to: bucket.end_ns }));
    },
  };
}
