// One tooltip for the page: of any element with `data-tip`, or of a point on a canvas.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Tip {
  heading?: string;
  lines: string[];
}

const shown = signal<(Tip & { x: number; y: number }) | null>(null);
const DELAY_MS = 350;
const GAP = 14;
let timer: number | undefined;

export function showTip(tip: Tip | null, at?: { clientX: number; clientY: number }) {
  clearTimeout(timer);
  shown.value = tip && at ? { ...tip, x: at.clientX, y: at.clientY } : null;
}

function showTipOf({ target }: Event) {
  showTip(null);
  const owner = target instanceof Element ? target.closest<HTMLElement>("[data-tip]") : null;
  if (!owner?.dataset.tip) return;
  const { left, bottom } = owner.getBoundingClientRect();
  const tip = { lines: owner.dataset.tip.split("\n") };
  timer = setTimeout(() => showTip(tip, { clientX: left - GAP, clientY: bottom - 10 }), DELAY_MS);
}

addEventListener("pointerover", showTipOf);
addEventListener("focusin", showTipOf);
for (const ending of ["click", "keydown"]) addEventListener(ending, () => showTip(null));
document.documentElement.addEventListener("pointerleave", () => showTip(null));

export function Tooltip() {
  const tip = shown.value;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!tip || !box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const left = Math.max(4, Math.min(tip.x + GAP, innerWidth - offsetWidth - 4));
    const fitsBelow = tip.y + GAP + offsetHeight < innerHeight;
    style.translate = `${left}px ${fitsBelow ? tip.y + GAP : tip.y - GAP - offsetHeight}px`;
  });
  if (!tip) return null;
  return (
    <div class="tooltip" role="tooltip" ref={box}>
      {tip.heading && <b>{tip.heading}</b>}
      {tip.lines.map((line) => (
        <div key={line}>{line}</div>
      ))}
    </div>
  );
}
