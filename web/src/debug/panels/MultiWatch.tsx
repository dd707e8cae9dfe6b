// One expression for every work-item, as a heat map beside a grid.
import { useMemo, useState } from "preact/hooks";
import type { Table } from "../../api";
import { adjust, field, go } from "../../state";
import { palette } from "../../theme";
import { Empty, Loaded, Prose } from "../../ui/Loaded";
import { showTip } from "../../ui/tooltip";
import { Field, SliceChooser } from "../fields";
import { itemText, selectItem } from "../ItemPicker";
import { Picture } from "../Picture";
import { type Point, Sheet } from "../Sheet";
import { frame, isInKernel, type Status, stop, useView } from "../session";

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
const RAMP = ["#3b2a78", "#35608d", "#22908c", "#4fc06a", "#e9e43a"];

/** What a cell may be other than an ordinary value. */
const STATES: Record<string, { text?: string; help: string; colour: () => string }> = {
  nan: { text: "NaN", help: "NaN", colour: () => "#e5244f" },
  infinite: { text: "inf", help: "Infinite", colour: () => "#d13fd6" },
  outlier: { help: "Outlier", colour: () => "#ff8a1f" },
  unreadable: { text: "?", help: "Unreadable", colour: () => palette.value.dim },
  unreached: { text: "–", help: "Never reached the line", colour: () => palette.value.line },
  "not-run": { text: "", help: "Not run", colour: () => palette.value.raised },
};

function rampAt(share: number): string {
  const position = share * (RAMP.length - 1);
  const low = Math.min(Math.floor(position), RAMP.length - 2);
  const part = (index: number, at: number) =>
    Number.parseInt(RAMP[index]?.slice(at, at + 2) ?? "", 16);
  const mixed = [1, 3, 5].map(
    (at) => part(low, at) + (position - low) * (part(low + 1, at) - part(low, at)),
  );
  return `rgb(${mixed.map(Math.round).join(" ")})`;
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
  let [least, most, width] = [Infinity, -Infinity, 1];
  for (const { state, value } of cells) {
    if (value !== null) width = Math.max(width, shortText(value).length);
    if (value !== null && state === "value")
      [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  const colourOf = ({ state, value }: ItemCell) =>
    STATES[state]?.colour() ??
    rampAt(most > least ? ((value ?? least) - least) / (most - least) : 0.5);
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
    <span class="legend">
      {least <= most && (
        <span>
          {least < most && shortText(least)}
          {least < most ? (
            <i class="ramp" style={{ background: `linear-gradient(90deg, ${RAMP})` }} />
          ) : (
            <i style={{ background: rampAt(0.5) }} />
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
      <Loaded answer={answer}>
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
      </div>
      {body()}
    </div>
  );
}
