import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { palette } from "../theme";

export type Pen = CanvasRenderingContext2D;

/** An element's size in CSS pixels, kept up to date. */
export function useSize<Kind extends HTMLElement>() {
  const ref = useRef<Kind>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current as Kind;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}

/** Paints afresh after every render, in CSS pixels, sharp at any pixel density. */
export function usePaint(canvas: { current: HTMLCanvasElement | null }, paint: (pen: Pen) => void) {
  // Read while rendering, so that a change of theme renders again.
  const { font } = palette.value;
  useLayoutEffect(() => {
    const element = canvas.current;
    const pen = element?.getContext("2d");
    if (!element || !pen) return;
    // At a fraction, neighbouring bars would show seams.
    const density = Math.ceil(devicePixelRatio);
    element.width = element.clientWidth * density;
    element.height = element.clientHeight * density;
    pen.scale(density, density);
    pen.textBaseline = "middle";
    pen.font = font;
    paint(pen);
  });
}

const NARROWEST_LABEL = 38;

/** Writes as much of the text as fits a box that starts at x and is centred on y. */
export function label(pen: Pen, text: string, x: number, y: number, width: number) {
  if (width < NARROWEST_LABEL) return;
  const room = width - 8;
  let shown = text.slice(0, room / 2);
  let needed = pen.measureText(shown).width;
  for (let length = shown.length; needed > room && length > 1; ) {
    length = Math.min(length - 1, Math.floor((length * room) / needed));
    shown = `${text.slice(0, length)}…`;
    needed = pen.measureText(shown).width;
  }
  pen.fillText(shown, x + 4, y + 0.5);
}
