// A buffer, an image or a texture: a picture beside a typed grid.
import { useEffect, useMemo, useState } from "preact/hooks";
import { askFile, type Parameters, type Question, type Refusal, saveFile } from "../../api";
import { bytes, count } from "../../format";
import { field, go } from "../../state";
import { Empty, Loaded, Prose } from "../../ui/Loaded";
import { Field, SliceChooser } from "../fields";
import { hasContents } from "../links";
import { Picture } from "../Picture";
import { type Point, Sheet, type Sight } from "../Sheet";
import { act, complaint, eachStop, isStopped, stop, useStopLoad, useView } from "../session";

interface Layout {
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

const TYPES =
  "float float2 float4 double half int uint short ushort char uchar uchar4 long ulong".split(" ");
const FORMATS = { raw: "Raw bytes", csv: "CSV", npy: "NumPy", png: "PNG" };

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

function fileQuestion(memory: Parameters, format: string): Question {
  return { path: "debug_memory", parameters: { ...memory, format }, body: "" };
}

const textOf = (components: Component[]) => components.map(({ text }) => text).join(", ");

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
        [{index}] at {point.x}, {point.y}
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
      onClick={() => act("who", {}, `${memory.subject}+${suspect?.offset_bytes}`)}
    >
      Who wrote this?
    </button>
  );
}

interface ViewerProps {
  memory: Parameters;
  layout: Layout;
  notes: string[];
  setSlice: (slice: number) => void;
}

function Viewer({ memory, layout, notes, setSlice }: ViewerProps) {
  const { width, height, depth, components } = layout;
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
  const [cellWidth, setCellWidth] = useState(4 * components);
  useEffect(
    () =>
      setCellWidth(
        Math.max(cellWidth, ...[...elements.values()].map((element) => textOf(element).length)),
      ),
    [elements],
  );
  const question = fileQuestion({ ...memory, slice }, "png");
  const picture = useStopLoad(`${eachStop.value} ${JSON.stringify(question)}`, async () =>
    createImageBitmap(await askFile(question)),
  );

  function cellAt(point: Point) {
    const element = elements.get(indexOf(point));
    const text = element && textOf(element);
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
          <Prose text={[summaryOf(layout), ...notes].join(" · ")} />
        </span>
      </div>
    </>
  );
}

function Save({ memory }: { memory: Parameters }) {
  function save(select: HTMLSelectElement) {
    const format = select.value;
    select.value = "";
    const name = `${memory.subject}.${format}`.replaceAll("#", "-").toLowerCase();
    saveFile(fileQuestion(memory, format), name).catch((refusal: Refusal) => {
      complaint.value = refusal;
    });
  }
  return (
    <select aria-label="Save as" onChange={({ currentTarget }) => save(currentTarget)}>
      <option value="">Save as…</option>
      {Object.entries(FORMATS).map(([format, title]) => (
        <option key={format} value={format}>
          {title}
        </option>
      ))}
    </select>
  );
}

/** The objects that have contents, the dispatch's own first and under their arguments' names. */
function useChoices(): Map<string, string> {
  type Named = { object: string | null; name: string | null };
  const given = useView<Named>("arguments", stop.value?.kernel ? {} : null).value?.rows ?? [];
  const all = useView<Named>("explorer", isStopped.value ? {} : null).value?.rows ?? [];
  const choices = new Map<string, string>();
  if (stop.value?.has_opengl && !stop.value.kernel) choices.set("framebuffer", "Being drawn to");
  for (const { object, name } of [...given, ...all])
    if (object && hasContents(object) && !choices.has(object))
      choices.set(object, name ? `${name} (${object})` : object);
  return choices;
}

/** A texture's level, or a framebuffer's attachment. */
function PartChooser({ object, part }: { object: string; part: string }) {
  type Described = { object: string; details: string | null };
  const rows = useView<Described>("explorer", isStopped.value ? {} : null).value?.rows;
  const levels = /(\d+) levels/.exec(rows?.find((row) => row.object === object)?.details ?? "");
  const parts = /^framebuffer/i.test(object)
    ? ["", "color1", "color2", "color3", "depth", "stencil"].map((name) => [name, name || "color0"])
    : Array.from({ length: Number(levels?.[1] ?? 0) }, (_, level) => [
        `${level || ""}`,
        `Level ${level}`,
      ]);
  if (!parts.length) return null;
  return (
    <select
      aria-label="Part"
      value={part}
      onChange={({ currentTarget: { value } }) => go({ subject: value ? `${object}/${value}` : object })}
    >
      {parts.map(([name, title]) => (
        <option key={name} value={name}>
          {title}
        </option>
      ))}
    </select>
  );
}

/** How the user has asked to see each object. */
const wishes = new Map<string, Parameters>();

export function Contents() {
  const choices = useChoices();
  const subject = field("subject") || [...choices.keys()][0];
  const [object = "", part = ""] = subject?.split("/") ?? [];
  const key = `${stop.value?.session} ${subject}`;
  const [, setChangeCount] = useState(0);
  const memory: Parameters = { subject, ...wishes.get(key) };
  function wish(change: Parameters) {
    wishes.set(key, { ...wishes.get(key), ...change });
    setChangeCount((before) => before + 1);
  }
  const answer = useView<Layout>(
    "layout",
    subject && isStopped.value ? { ...memory, slice: null, channels: null } : null,
  );
  const layout = answer.value?.rows[0];
  if (!subject || !isStopped.value)
    return (
      <Empty
        what="No memory to show"
        hint="Buffers and images can be read while the program is stopped."
      />
    );

  const setting = (label: string, name: string, placeholder: unknown, list?: string) => (
    <Field
      class={name}
      label={label}
      list={list}
      placeholder={`${placeholder ?? ""}`}
      value={`${memory[name] ?? ""}`}
      change={(text) => wish({ [name]: text })}
    />
  );
  return (
    <div class="stack">
      <div class="toolbar shape">
        <select
          aria-label="Object"
          value={object}
          onChange={({ currentTarget }) => go({ subject: currentTarget.value })}
        >
          {[...new Map([...choices, [object, choices.get(object) ?? object]])].map(
            ([name, title]) => (
              <option key={name} value={name}>
                {title}
              </option>
            ),
          )}
        </select>
        <PartChooser object={object} part={part} />
        {!layout?.is_image && (
          <>
            <span class="dim">Type</span>
            {setting("Element type", "type", layout?.type, "types")}
            <span class="dim">Width</span>
            {setting("Elements in a row", "width", layout?.width)}
            <span class="dim">Offset</span>
            {setting("Offset in bytes", "offset_bytes", "0 B")}
            <span class="dim">Stride</span>
            {setting("Stride in bytes", "stride_bytes", "packed")}
          </>
        )}
        <datalist id="types">
          {TYPES.map((type) => (
            <option key={type} value={type} />
          ))}
        </datalist>
        {layout && layout.components > 1 && (
          <select
            aria-label="Channels"
            value={`${memory.channels ?? ""}`}
            onChange={({ currentTarget }) => wish({ channels: currentTarget.value })}
          >
            <option value="">All channels</option>
            {["rgb", ..."rgba".slice(0, layout.components)].map((channels) => (
              <option key={channels} value={channels}>
                {channels.toUpperCase()}
              </option>
            ))}
          </select>
        )}
        <span class="caption" />
        {stop.value?.kernel && (
          <button
            type="button"
            class="plain"
            data-tip="Go to the work-item and the line that write this dispatch's first NaN"
            onClick={() => act("who", {}, "nan")}
          >
            First NaN
          </button>
        )}
        <Save memory={memory} />
      </div>
      <Loaded answer={answer}>
        {({ notes }) =>
          layout && (
            <Viewer
              key={`${subject} ${layout.type}`}
              memory={memory}
              layout={layout}
              notes={notes}
              setSlice={(slice) => wish({ slice })}
            />
          )
        }
      </Loaded>
    </div>
  );
}
