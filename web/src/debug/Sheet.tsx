// A grid of numbers of any size, of which only the cells in sight exist.
import { useLayoutEffect, useState } from "preact/hooks";
import { useSize } from "../ui/canvas";

export interface Point {
  x: number;
  y: number;
}

export interface Sight extends Point {
  columns: number;
  rows: number;
}

export interface SheetCell {
  text: string;
  kind?: string;
  colour?: string;
  tip?: string;
}

interface SheetProps {
  label: string;
  columns: number;
  rows: number;
  /** In characters. */
  cellWidth: number;
  selected: Point | null;
  columnTitle: (x: number) => string;
  rowTitle: (y: number) => string;
  cellAt: (point: Point) => SheetCell | undefined;
  select: (point: Point) => void;
  onSight?: (sight: Sight) => void;
}

const ROW_HEIGHT = 22;
const CHARACTER_WIDTH = 7.3;
/** Browsers cannot make an element much longer. Past it, a pixel of scrolling is worth more. */
const LENGTH_LIMIT = 8_000_000;
const STEPS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** How scrolling along one axis maps to cells. */
function axis(count: number, cellLength: number, room: number, scrolled: number) {
  const fitting = Math.max(1, Math.floor(room / cellLength));
  const hidden = Math.max(0, count - fitting);
  const travel = Math.min(hidden * cellLength, LENGTH_LIMIT);
  const first = travel && Math.min(hidden, Math.round((scrolled / travel) * hidden));
  const scrollFor = (index: number) => {
    if (index >= first && index < first + fitting) return scrolled;
    const wanted =
      index === first + fitting ? first + 1 : index === first - 1 ? index : index - (fitting >> 1);
    return hidden && (wanted / hidden) * travel;
  };
  return { first, shown: Math.min(fitting + 1, count - first), travel, scrollFor };
}

const series = (first: number, length: number) =>
  Array.from({ length }, (_, index) => first + index);

export function Sheet({
  label,
  columns,
  rows,
  cellWidth,
  selected,
  columnTitle,
  rowTitle,
  cellAt,
  select,
  onSight,
}: SheetProps) {
  const { ref, width, height } = useSize<HTMLDivElement>();
  const [scrolled, setScrolled] = useState({ x: 0, y: 0 });
  const pixels = (characters: number) => Math.ceil(characters * CHARACTER_WIDTH) + 14;
  const titleWidth = pixels(rowTitle(rows - 1).length);
  const columnWidth = pixels(Math.max(cellWidth, columnTitle(columns - 1).length, 3));
  const across = axis(columns, columnWidth, width - titleWidth, scrolled.x);
  const down = axis(rows, ROW_HEIGHT, height - ROW_HEIGHT, scrolled.y);
  const sight = { x: across.first, y: down.first, columns: across.shown, rows: down.shown };
  useLayoutEffect(() => {
    if (width) onSight?.(sight);
  }, [width, JSON.stringify(sight)]);
  useLayoutEffect(() => {
    if (selected && width)
      ref.current?.scrollTo(across.scrollFor(selected.x), down.scrollFor(selected.y));
  }, [selected?.x, selected?.y, width > 0]);

  function move(event: KeyboardEvent) {
    const [dx, dy] = STEPS[event.key] ?? [];
    if (dx === undefined || dy === undefined) return;
    event.preventDefault();
    const { x, y } = selected ? { x: selected.x + dx, y: selected.y + dy } : sight;
    if (x >= 0 && x < columns && y >= 0 && y < rows) select({ x, y });
  }
  const cell = (point: Point) => {
    const { text, kind, colour, tip } = cellAt(point) ?? {};
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents: the table takes the arrow keys
      <td
        key={point.x}
        class={kind}
        style={{ background: colour }}
        data-at={`${point.x},${point.y}`}
        data-tip={tip}
        aria-current={point.x === selected?.x && point.y === selected.y}
        onClick={() => text !== undefined && select(point)}
      >
        {text}
      </td>
    );
  };
  const xs = series(sight.x, sight.columns);
  return (
    <div
      class="cells"
      ref={ref}
      onScroll={({ currentTarget }) =>
        setScrolled({ x: currentTarget.scrollLeft, y: currentTarget.scrollTop })
      }
    >
      <div
        style={{
          width: `calc(100% + ${across.travel}px)`,
          height: `calc(100% + ${down.travel}px)`,
        }}
      >
        <div class="sight" style={{ width, height }}>
          <table
            aria-label={label}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
            tabIndex={0}
            onKeyDown={move}
            style={{ width: titleWidth + xs.length * columnWidth }}
          >
            <thead>
              <tr>
                <th style={{ width: titleWidth }} />
                {xs.map((x) => (
                  <th key={x}>{columnTitle(x)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {series(sight.y, sight.rows).map((y) => (
                <tr key={y}>
                  <th>{rowTitle(y)}</th>
                  {xs.map((x) => cell({ x, y }))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </div>
  );
}
