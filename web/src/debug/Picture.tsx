// A picture whose pixels can be zoomed to, pointed at and selected.
import { useRef, useState } from "preact/hooks";
import { palette } from "../theme";
import { type Pen, usePaint, useSize } from "../ui/canvas";
import { drag } from "../ui/drag";
import type { Point } from "./Sheet";

interface PictureProps {
  label: string;
  image: ImageBitmap | OffscreenCanvas;
  selected: Point | null;
  select: (point: Point) => void;
  hover: (point: Point | null, event: PointerEvent) => void;
}

/** `x` and `y` are the place in the picture that lies at the centre. */
interface Lens extends Point {
  scale: number;
}

const MARGIN = 12;
const SCALE_LIMIT = 96;
const CHECK = 8;

function paintChecks(pen: Pen, left: number, top: number, right: number, bottom: number) {
  pen.save();
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
  pen.clip();
  pen.fillStyle = palette.value.line;
  for (let y = top, row = 0; y < bottom; y += CHECK, row++)
    for (let x = left + (row % 2) * CHECK; x < right; x += 2 * CHECK)
      pen.fillRect(x, y, CHECK, CHECK);
  pen.restore();
}

/** Black within white shows on any colour. */
function paintMarker(pen: Pen, x: number, y: number, size: number) {
  const side = Math.max(size, 7);
  for (const [colour, lineWidth] of [
    ["#fff", 4],
    ["#000", 2],
  ] as const) {
    Object.assign(pen, { strokeStyle: colour, lineWidth });
    pen.strokeRect(x - side / 2, y - side / 2, side, side);
  }
}

export function Picture({ label, image, selected, select, hover }: PictureProps) {
  const { ref, width, height } = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const shape = `${image.width} ${image.height}`;
  const [chosen, setChosen] = useState<Lens & { shape: string }>();
  const fit = Math.max(
    1e-6,
    Math.min((width - 2 * MARGIN) / image.width, (height - 2 * MARGIN) / image.height, SCALE_LIMIT),
  );
  const lens: Lens =
    chosen?.shape === shape
      ? chosen
      : { x: image.width / 2, y: image.height / 2, scale: fit > 1 ? Math.floor(fit) : fit };
  const { scale } = lens;
  const [left, top] = [
    Math.round(width / 2 - lens.x * scale),
    Math.round(height / 2 - lens.y * scale),
  ];
  const placeOf = ({ offsetX, offsetY }: MouseEvent) => ({
    x: (offsetX - left) / scale,
    y: (offsetY - top) / scale,
  });

  function pixelOf(event: MouseEvent): Point | null {
    const { x, y } = placeOf(event);
    const isInside = x >= 0 && y >= 0 && x < image.width && y < image.height;
    return isInside ? { x: Math.floor(x), y: Math.floor(y) } : null;
  }
  function zoom(factor: number, about: Point = lens) {
    const next = Math.max(Math.min(fit, 1) / 2, Math.min(SCALE_LIMIT, scale * factor));
    const toward = (from: number, to: number) => to + ((from - to) * scale) / next;
    setChosen({ shape, scale: next, x: toward(lens.x, about.x), y: toward(lens.y, about.y) });
  }
  function press(event: PointerEvent) {
    const pixel = pixelOf(event);
    drag(event, {
      move: ({ clientX, clientY }) =>
        setChosen({
          shape,
          scale,
          x: lens.x - (clientX - event.clientX) / scale,
          y: lens.y - (clientY - event.clientY) / scale,
        }),
      click: () => pixel && select(pixel),
    });
  }
  usePaint(canvas, (pen) => {
    const [right, bottom] = [left + image.width * scale, top + image.height * scale];
    paintChecks(
      pen,
      Math.max(0, left),
      Math.max(0, top),
      Math.min(width, right),
      Math.min(height, bottom),
    );
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(image, left, top, right - left, bottom - top);
    if (selected)
      paintMarker(pen, left + (selected.x + 0.5) * scale, top + (selected.y + 0.5) * scale, scale);
  });
  return (
    <div class="picture" ref={ref}>
      <canvas
        ref={canvas}
        aria-label={label}
        onPointerDown={press}
        onPointerMove={(event) => hover(pixelOf(event), event)}
        onPointerLeave={(event) => hover(null, event)}
        onWheel={(event) => {
          event.preventDefault();
          zoom(2 ** (-event.deltaY / 300), placeOf(event));
        }}
      />
      <div class="zoom">
        <button type="button" class="icon" aria-label="Zoom out" onClick={() => zoom(0.5)}>
          −
        </button>
        <button
          type="button"
          aria-label="Fit"
          data-tip="Fit the picture"
          onClick={() => setChosen(undefined)}
        >
          {Math.round(scale * 100)}%
        </button>
        <button type="button" class="icon" aria-label="Zoom in" onClick={() => zoom(2)}>
          +
        </button>
      </div>
    </div>
  );
}
