// The elements of a buffer, an image or a texture: a picture beside a typed grid.
import { useMemo, useRef, useState } from "preact/hooks";
import { askFile, type Parameters, type Question } from "../../api";
import { bytes, count } from "../../format";
import { Empty, Prose } from "../../ui/Loaded";
import { SliceChooser } from "../fields";
import { Picture } from "../Picture";
import { type Point, Sheet, type Sight } from "../Sheet";
import { act, eachStop, stop, useStopLoad, useView } from "../session";

export interface Layout {
  type: string;
  components: number;
  width: number;
  height: number;
  depth: number;
  count: number;
  size_bytes: number;
  minimum: number | null;
  maximum: number | null;
  nans: number | null;
  infinities: number | null;
  is_image: number;
  is_bottom_up: number;
}

interface Component {
  index: number;
  offset_bytes: number;
  text: string;
}

/** The components of each element, by its index. */
function useElements(parameters: Parameters | null) {
  const rows = useView<Component>("contents", parameters).value?.rows;
  return useMemo(() => {
    const elements = new Map<number, Component[]>();
    for (const row of rows ?? [])
      elements.set(row.index, [...(elements.get(row.index) ?? []), row]);
    return elements;
  }, [rows]);
}

export function fileQuestion(memory: Parameters, format: string): Question {
  return { path: "debug_memory", parameters: { ...memory, format }, body: "" };
}

const textOf = (components: Component[]) => components.map(({ text }) => text).join(", ");

/** In the grid a chosen channel stands alone, and several are cut short; the readout has all. */
function cellTextOf(components: Component[], channels: unknown): string {
  const alone = components[["r", "g", "b", "a"].indexOf(`${channels}`)];
  if (alone || components.length === 1) return textOf(alone ? [alone] : components);
  const short = (text: string) =>
    /^-?\d+[.e]/.test(text) ? Number(Number(text).toPrecision(3)) : text;
  return components.map(({ text }) => short(text)).join(", ");
}

function summaryOf({
  type,
  width,
  height,
  depth,
  size_bytes,
  minimum,
  maximum,
  nans,
  infinities,
}: Layout): string {
  const shape = [width, height, ...(depth > 1 ? [depth] : [])].join(" × ");
  const span =
    minimum !== null && maximum !== null && `from ${count(minimum)} to ${count(maximum)}`;
  const odd = [nans && `${count(nans)} NaN`, infinities && `${count(infinities)} infinite`];
  return [`${shape} ${type}`, bytes(size_bytes), span, ...odd].filter(Boolean).join(" · ");
}

function Readout({ memory, point, index }: { memory: Parameters; point: Point; index: number }) {
  const components = useElements({ ...memory, first: index, count: 1 }).get(index);
  return (
    <output>
      <span class="dim">
        [{index}] at {point.x}, {point.y}:
      </span>{" "}
      {components && textOf(components)}
    </output>
  );
}

function WriterButton({ memory, index }: { memory: Parameters; index: number }) {
  const components = useElements({ ...memory, first: index, count: 1 }).get(index) ?? [];
  const suspect = components.find(({ text }) => /nan|inf/i.test(text)) ?? components[0];
  return (
    <button
      type="button"
      class="plain primary"
      disabled={!suspect || !stop.value?.kernel}
      data-tip="Go to the work-item and the line of this dispatch that write the selected element"
      onClick={() =>
        act("who", {}, `${`${memory.subject}`.replace("@before", "")}+${suspect?.offset_bytes}`)
      }
    >
      Who wrote this?
    </button>
  );
}

interface ElementsProps {
  memory: Parameters;
  layout: Layout;
  notes: string[];
  setSlice: (slice: number) => void;
}

export function Elements({ memory, layout, notes, setSlice }: ElementsProps) {
  const { width, height, depth } = layout;
  const slice = Math.min(Number(memory.slice ?? 0), depth - 1);
  const [sight, setSight] = useState<Sight>();
  const [chosen, select] = useState<Point | null>(null);
  const [hovered, hover] = useState<Point | null>(null);
  const indexOf = ({ x, y }: Point) => (slice * height + y) * width + x;
  const inside = (point: Point | null) =>
    point && point.x < width && point.y < height && indexOf(point) < layout.count ? point : null;
  const mirrored = ({ x, y }: Point) => ({ x, y: layout.is_bottom_up ? height - 1 - y : y });
  const selected = inside(chosen);
  const pointed = inside(hovered) ?? selected;

  const elements = useElements(
    sight && inside(sight)
      ? {
          ...memory,
          first: indexOf(sight),
          count: sight.columns,
          rows: Math.min(sight.rows, height - sight.y),
          pitch: width,
        }
      : null,
  );
  // It only grows, or the columns would jump about as the grid scrolls.
  const widest = useRef(new Map<unknown, number>()).current;
  const lengths = [...elements.values()].map(
    (element) => cellTextOf(element, memory.channels).length,
  );
  const cellWidth = Math.max(widest.get(memory.channels) ?? 4, ...lengths);
  widest.set(memory.channels, cellWidth);
  const question = fileQuestion({ ...memory, slice }, "png");
  const picture = useStopLoad(`${eachStop.value} ${JSON.stringify(question)}`, async () =>
    createImageBitmap(await askFile(question)),
  );

  function cellAt(point: Point) {
    const element = elements.get(indexOf(point));
    const text = element && cellTextOf(element, memory.channels);
    return text
      ? { text, kind: /nan|inf/i.test(text) ? "nan" : /^0(, 0)*$/.test(text) ? "dim" : "" }
      : undefined;
  }
  return (
    <>
      <div class="beside">
        {picture.value ? (
          <Picture
            label="Picture"
            image={picture.value}
            selected={selected && mirrored(selected)}
            select={(point) => select(mirrored(point))}
            hover={(point) => hover(point && mirrored(point))}
          />
        ) : (
          <div class="picture">
            {picture.refusal && <Empty what="No picture" hint={picture.refusal.message} />}
          </div>
        )}
        <Sheet
          label="Elements"
          columns={width}
          rows={height}
          cellWidth={cellWidth}
          selected={selected}
          columnTitle={String}
          rowTitle={String}
          cellAt={cellAt}
          select={select}
          onSight={setSight}
        />
      </div>
      <div class="toolbar readout">
        <SliceChooser depth={depth} slice={slice} choose={setSlice} />
        {selected && <WriterButton memory={memory} index={indexOf(selected)} />}
        {pointed && <Readout memory={memory} point={pointed} index={indexOf(pointed)} />}
        <span class="caption" data-tip={notes.join("\n")}>
          <Prose
            text={[summaryOf(layout), ...notes.map((note) => note.split("; add @")[0])].join(" · ")}
          />
        </span>
      </div>
    </>
  );
}
