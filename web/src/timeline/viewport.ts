// The stretch of time that the timeline shows.
import { computed, signal } from "@preact/signals";
import { adjust, field, parseRange, type Range, rangeText } from "../state";

const NARROWEST_NS = 50;

export const captureEnd = signal(1);
export const whole = computed<Range>(() => ({ from: 0, to: Math.max(captureEnd.value, 1) }));

/** With none in the address it is the whole capture, and grows with a live one. */
export const viewport = computed(() => parseRange(field("window")) ?? whole.value);

/** The address's text for a range, once it is moved and cut to lie within the capture. */
export function windowText({ from, to }: Range): string | null {
  const length = Math.max(to - from, NARROWEST_NS);
  const end = whole.value.to;
  const start = Math.max(0, Math.min(from, end - length));
  return length >= end ? null : rangeText({ from: start, to: start + length });
}

export function show(range: Range) {
  adjust({ window: windowText(range) });
}

/** The moment at `anchor`, from 0 at the left edge to 1 at the right, stays where it is. */
export function zoom(factor: number, anchor: number) {
  const { from, to } = viewport.value;
  const length = Math.max((to - from) * factor, NARROWEST_NS);
  const start = from + (to - from - length) * anchor;
  show({ from: start, to: start + length });
}

export function pan(widths: number) {
  const { from, to } = viewport.value;
  show({ from: from + (to - from) * widths, to: to + (to - from) * widths });
}

/** The range with room on either side. */
export function around({ from, to }: Range): Range {
  const margin = Math.max((to - from) / 2, 500);
  return { from: from - margin, to: to + margin };
}

/** Converts between time and pixels. */
export class Scale {
  readonly pixelNs: number;

  constructor(
    readonly range: Range,
    readonly width: number,
  ) {
    this.pixelNs = (range.to - range.from) / Math.max(width, 1);
  }

  /** Held near the canvas, which draws far coordinates imprecisely. */
  x(ns: number): number {
    return Math.max(-1e4, Math.min((ns - this.range.from) / this.pixelNs, this.width + 1e4));
  }

  time(x: number): number {
    return this.range.from + Math.max(0, Math.min(x, this.width)) * this.pixelNs;
  }

  /** Round moments about `spacing` pixels apart. */
  ticks(spacing: number): { stepNs: number; moments: number[] } {
    const rough = Math.max(1, this.pixelNs * spacing);
    const power = 10 ** Math.floor(Math.log10(rough));
    const stepNs = power * ([1, 2, 5].find((digit) => digit * power >= rough) ?? 10);
    const first = Math.ceil(this.range.from / stepNs);
    const length = Math.floor(this.range.to / stepNs) - first + 1;
    return { stepNs, moments: Array.from({ length }, (_, index) => (first + index) * stepNs) };
  }
}
