// One expression for every work-item, as a heat map beside a grid.
import { useMemo, useRef, useState } from "preact/hooks";
import type { Table } from "../../api";
import { adjust, field, go } from "../../state";
import { palette } from "../../theme";
import { Empty, Loaded, Prose } from "../../ui/Loaded";
import { showTip } from "../../ui/tooltip";
import { Field, SliceChooser } from "../fields";
import { itemText, selectItem } from "../ItemPicker";
import { Picture } from "../Picture";
import { type Point, Sheet } from "../Sheet";
import { actNow, frame, isInKernel, type Status, stop, useView } from "../session";

interface ItemCell {
  x: number;
  y: number;
  z: number;
  item_x: number;
  item_y: number;
  item_z: number;
  state: string;
  value: number | null;
}

/** From the least value to the greatest, evenly brighter. */
// biome-ignore format: a table
const RAMP = [[59, 42, 120], [53, 96, 141], [34, 144, 140], [79, 192, 106], [233, 228, 58]];
/** From just outside the ordinary values to the farthest. */
// biome-ignore format: a table
const OUTLIER_RAMP = [[255, 196, 130], [255, 138, 31], [196, 74, 0]];

/** What a cell may be other than an ordinary value. */
const STATES: Record<string, { text?: string; help: string; colour: () => string }> = {
  nan: { text: "NaN", help: "NaN", colour: () => "#e5244f" },
  infinite: { text: "inf", help: "Infinite", colour: () => "#d13fd6" },
  outlier: { help: "Outlier", colour: () => rampAt(OUTLIER_RAMP, 0.5) },
  unreadable: { text: "?", help: "Unreadable", colour: () => palette.value.dim },
  unreached: { text: "–", help: "Never reached the line", colour: () => palette.value.line },
  "not-run": { text: "", help: "Not run", colour: () => palette.value.raised },
};

/** Where all values are the same, the share is no number, and they get the middle. */
function rampAt(ramp: number[][], share: number): string {
  const position = (share >= 0 ? Math.min(share, 1) : 0.5) * (ramp.length - 1);
  const step = Math.min(Math.floor(position), ramp.length - 2);
  const [low = [], high = []] = ramp.slice(step);
  const mixed = low.map((part, index) => part + (position - step) * ((high[index] ?? 0) - part));
  return `rgb(${mixed.map(Math.round).join(" ")})`;
}

function spanOf(cells: ItemCell[], wanted: string): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const { state, value } of cells)
    if (state === wanted && value !== null)
      [least, most] = [Math.min(least, value), Math.max(most, value)];
  return [least, most];
}

function shortText(value: number): string {
  return `${Number.isInteger(value) && Math.abs(value) < 1e15 ? value : Number(value.toPrecision(6))}`;
}

const itemOf = (cell: ItemCell) => [cell.item_x, cell.item_y, cell.item_z];

/** Places the cells, with one long row folded into several, and gives each its colour. */
function arrange(cells: ItemCell[]) {
  const last = cells.at(-1) ?? { x: 0, y: 0, z: 0 };
  const isFolded = !last.y && !last.z && last.x >= 16;
  const columns = isFolded ? Math.max(16, 2 ** Math.ceil(Math.log2(cells.length) / 2)) : last.x + 1;
  const rows = isFolded ? Math.ceil(cells.length / columns) : last.y + 1;
  const [least, most] = spanOf(cells, "value");
  const [lowest, highest] = spanOf(cells, "outlier");
  const beyond = (value: number) => Math.max(least - value, value - most);
  const farthest = Math.max(beyond(lowest), beyond(highest));
  function colourOf({ state, value }: ItemCell): string {
    if (value === null) return STATES[state]?.colour() ?? palette.value.dim;
    if (state === "outlier") return rampAt(OUTLIER_RAMP, beyond(value) / farthest);
    return rampAt(RAMP, (value - least) / (most - least));
  }
  const width = cells.reduce(
    (widest, { value }) => Math.max(widest, shortText(value ?? 0).length),
    1,
  );
  const states = [...new Set(cells.map(({ state }) => state))].filter((state) => STATES[state]);
  return { isFolded, columns, rows, depth: last.z + 1, least, most, width, colourOf, states };
}

type Arrangement = ReturnType<typeof arrange>;

function paintSlice(cells: ItemCell[], { columns, rows, colourOf }: Arrangement): OffscreenCanvas {
  const image = new OffscreenCanvas(columns, rows);
  const pen = image.getContext("2d") as OffscreenCanvasRenderingContext2D;
  cells.forEach((cell, index) => {
    pen.fillStyle = colourOf(cell);
    pen.fillRect(index % columns, Math.floor(index / columns), 1, 1);
  });
  return image;
}

function Legend({ least, most, states }: Arrangement) {
  return (
    <span class="heat-legend">
      {least <= most && (
        <span>
          {least < most && shortText(least)}
          {least < most ? (
            <i
              class="ramp"
              style={{
                background: `linear-gradient(90deg, ${RAMP.map((parts) => `rgb(${parts})`)})`,
              }}
            />
          ) : (
            <i style={{ background: rampAt(RAMP, 0.5) }} />
          )}
          {shortText(most)}
        </span>
      )}
      {states.map((state) => (
        <span key={state}>
          <i style={{ background: STATES[state]?.colour() }} />
          {STATES[state]?.help}
        </span>
      ))}
    </span>
  );
}

function Items({ table: { rows: all, notes }, at }: { table: Table<ItemCell>; at: Status }) {
  const arrangement = useMemo(() => arrange(all), [all]);
  const { isFolded, columns, rows, depth, width, colourOf } = arrangement;
  const own = useMemo(() => all.find((cell) => `${itemOf(cell)}` === at.item), [all, at.item]);
  const [chosen, setChosen] = useState<{ slice: number; item: string }>();
  const slice = Math.min(depth - 1, chosen?.item === at.item ? chosen.slice : (own?.z ?? 0));
  const cells = useMemo(() => all.filter(({ z }) => z === slice), [all, slice]);
  const image = useMemo(() => paintSlice(cells, arrangement), [cells, palette.value]);
  const position = own ? cells.indexOf(own) : -1;
  const selected =
    position < 0 ? null : { x: position % columns, y: Math.floor(position / columns) };

  const cellAt = ({ x, y }: Point) => cells[y * columns + x];
  const describe = (cell: ItemCell) => ({
    heading: `Work-item ${itemText(itemOf(cell), at.dimensions)}`,
    lines: [`${cell.value ?? ""}`, STATES[cell.state]?.help ?? ""].filter(Boolean),
  });
  function select(point: Point) {
    const cell = cellAt(point);
    if (cell) selectItem(itemOf(cell));
  }
  function sheetCell(point: Point) {
    const cell = cellAt(point);
    if (!cell) return undefined;
    const { heading, lines } = describe(cell);
    return {
      text: STATES[cell.state]?.text ?? shortText(cell.value ?? Number.NaN),
      kind: cell.state,
      colour: `color-mix(in srgb, ${colourOf(cell)} ${cell.state === "value" ? 26 : 55}%, transparent)`,
      tip: [heading, ...lines].join("\n"),
    };
  }
  const title = (point: Point, axis: "item_x" | "item_y") => cellAt(point)?.[axis] ?? 0;
  const origin = title({ x: 0, y: 0 }, "item_x");
  return (
    <>
      <div class="beside">
        <Picture
          label="Heat map"
          image={image}
          selected={selected}
          select={select}
          hover={(point, event) => {
            const cell = point && cellAt(point);
            showTip(cell ? describe(cell) : null, event);
          }}
        />
        <Sheet
          label="Values by work-item"
          columns={columns}
          rows={rows}
          cellWidth={width}
          selected={selected}
          columnTitle={(x) =>
            isFolded
              ? `+${title({ x, y: 0 }, "item_x") - origin}`
              : `${title({ x, y: 0 }, "item_x")}`
          }
          rowTitle={(y) => `${title({ x: 0, y }, isFolded ? "item_x" : "item_y")}`}
          cellAt={sheetCell}
          select={select}
        />
      </div>
      <div class="toolbar readout">
        <SliceChooser
          depth={depth}
          slice={slice}
          choose={(slice) => setChosen({ slice, item: at.item })}
        />
        <Legend {...arrangement} />
        <span class="caption" data-tip={notes.join("\n")}>
          <Prose text={notes.join(" ")} mayNameKernel />
        </span>
      </div>
    </>
  );
}

export function MultiWatch() {
  const [subject, at] = [field("watched"), stop.value];
  const isWhole = field("across") === "range";
  const parameters = { subject, frame: frame.value, whole_range: isWhole ? 1 : null };
  const answer = useView<ItemCell>("grid", subject && isInKernel.value ? parameters : null);
  // One that a step has cut short is not shown.
  const whole = useRef(answer.value);
  if (!answer.isLoading) whole.current = answer.value;
  const body = () => {
    if (at?.state !== "kernel")
      return <Empty what="Not inside a kernel" hint="Stop at a dispatch and step into it." />;
    if (!subject)
      return (
        <Empty
          what="See a value for every work-item at once"
          hint="Type an expression above, or press ▦ beside a variable."
        />
      );
    return (
      <Loaded answer={{ ...answer, value: whole.current }}>
        {(table) => table.rows.length > 0 && <Items table={table} at={at} />}
      </Loaded>
    );
  };
  return (
    <div class="stack">
      <div class="toolbar">
        <Field
          class="expression"
          label="Expression"
          placeholder="Expression"
          value={subject}
          change={(watched) => go({ watched })}
        />
        <button
          type="button"
          class="plain"
          aria-pressed={!isWhole}
          onClick={() => adjust({ across: null })}
        >
          Work-group
        </button>
        <button
          type="button"
          class="plain"
          aria-pressed={isWhole}
          onClick={() => adjust({ across: "range" })}
        >
          Whole range
        </button>
        <span class="caption">Each work-item at this line and pass. Click one to select it.</span>
        {answer.isLoading && isWhole && (
          <button type="button" class="plain" onClick={() => actNow("pause")}>
            Stop
          </button>
        )}
      </div>
      {body()}
    </div>
  );
}
