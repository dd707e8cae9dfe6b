// Which memory to look at, and how to take its bytes.
import { signal } from "@preact/signals";
import { type Parameters, saveFile } from "../../api";
import { field, go } from "../../state";
import { Empty, Loaded } from "../../ui/Loaded";
import { Field } from "../fields";
import { act, complain, isStopped, stop, useView } from "../session";
import { Elements, fileQuestion, type Layout } from "./Elements";

const TYPES =
  "float float2 float4 double half int uint short ushort char uchar uchar4 long ulong".split(" ");
const FORMATS = { raw: "Raw bytes", csv: "CSV", npy: "NumPy", png: "PNG" };
const ATTACHMENTS = ["color1", "color2", "color3", "depth", "stencil"];

/** How the user has asked to see an object. All but `part` go to the server as they are. */
interface Wishes extends Parameters {
  /** Follows the object's label: "@before", "/2" for a level, or "/depth". */
  part?: string;
}

const allWishes = signal<Record<string, Wishes>>({});

interface Wishing {
  wishes: Wishes;
  wish: (change: Wishes) => void;
}

function Save({ memory }: { memory: Parameters }) {
  function save(select: HTMLSelectElement) {
    const format = select.value;
    select.value = "";
    const name = `${memory.subject}.${format}`.replace(/[#/@]/g, "-").toLowerCase();
    saveFile(fileQuestion(memory, format), name).catch(complain);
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
function useChoices(): Map<string, string> | null {
  type Named = { object: string | null; name: string | null; has_contents?: number };
  const given = useView<Named>("arguments", stop.value?.kernel ? {} : null);
  const all = useView<Named>("explorer", isStopped.value ? {} : null);
  if ([given, all].some(({ value, isLoading }) => isLoading && !value)) return null;
  const choices = new Map<string, string>();
  const add = ({ object, name }: Named) => {
    if (object && !choices.has(object)) choices.set(object, name ? `${name} (${object})` : object);
  };
  given.value?.rows.filter(({ object }) => /^(Buffer|Image|Svm)#/.test(object ?? "")).forEach(add);
  if (stop.value?.has_opengl) choices.set("framebuffer", "The bound framebuffer");
  all.value?.rows.filter(({ has_contents }) => has_contents).forEach(add);
  return choices;
}

interface ChoiceProps {
  label: string;
  value: unknown;
  options: [string, string][];
  choose: (value: string) => void;
}

function Choice({ label, value, options, choose }: ChoiceProps) {
  return (
    <select
      aria-label={label}
      value={`${value ?? ""}`}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      {options.map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}

/** What may follow an object's label, each with its title. */
function partsOf(object: string, details: string): [string, string][] {
  if (/^framebuffer/i.test(object))
    return [["", "color0"], ...ATTACHMENTS.map((name): [string, string] => [`/${name}`, name])];
  if (stop.value?.kernel && /^(Buffer|Image|Svm)#/.test(object))
    return [
      ["", "Latest"],
      ["@before", "Before the dispatch"],
    ];
  const length = Number(/(\d+) levels/.exec(details)?.[1] ?? 0);
  return Array.from({ length }, (_, level) => [level ? `/${level}` : "", `Level ${level}`]);
}

function PartChooser({ object, wishes, wish }: { object: string } & Wishing) {
  const rows = useView("explorer", { find: object, find_in: "object" }).value?.rows;
  const parts = partsOf(object, `${rows?.[0]?.details}`);
  if (!parts.length) return null;
  return (
    <Choice label="Part" value={wishes.part} options={parts} choose={(part) => wish({ part })} />
  );
}

function BufferShape({ layout, wishes, wish }: { layout?: Layout } & Wishing) {
  const setting = (title: string, name: string, placeholder: unknown, list?: string) => (
    <>
      <span class="dim">{title}</span>
      <Field
        class={name}
        label={title}
        list={list}
        placeholder={`${placeholder ?? ""}`}
        value={`${wishes[name] ?? ""}`}
        change={(text) => wish({ [name]: text, channels: null })}
      />
    </>
  );
  return (
    <>
      {setting("Type", "type", layout?.type, "types")}
      {setting("Width", "width", layout?.width)}
      {setting("Offset", "offset_bytes", "bytes")}
      {setting("Stride", "stride_bytes", "bytes")}
      <datalist id="types">
        {TYPES.map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
    </>
  );
}

function ChannelChooser({ components, wishes, wish }: { components: number } & Wishing) {
  const names = [...(components > 3 ? ["rgb"] : []), ..."rgba".slice(0, components)];
  const options = names.map((name): [string, string] => [name, name.toUpperCase()]);
  return (
    <Choice
      label="Channels"
      value={wishes.channels}
      options={[["", "All channels"], ...options]}
      choose={(channels) => wish({ channels })}
    />
  );
}

function Viewer({ object, choices }: { object: string; choices: Map<string, string> }) {
  const key = `${stop.value?.session} ${object}`;
  const wishes = allWishes.value[key] ?? {};
  const wish = (change: Wishes) => {
    allWishes.value = { ...allWishes.value, [key]: { ...wishes, ...change } };
  };
  const { part = "", ...shape } = wishes;
  const subject = part === "@before" && !stop.value?.kernel ? object : object + part;
  const answer = useView<Layout>("layout", { subject, ...shape, slice: null, channels: null });
  const layout = answer.value?.rows[0];
  // A volume's faces are mostly empty. Six slices are a cube map's.
  const slice = layout?.is_bottom_up && layout.depth > 6 ? layout.depth >> 1 : null;
  const memory = { subject, slice, ...shape };
  const objects = [...new Map([...choices, [object, choices.get(object) ?? object]])];
  return (
    <div class="stack">
      <div class="toolbar shape">
        <Choice
          label="Object"
          value={object}
          options={objects}
          choose={(subject) => go({ subject })}
        />
        <PartChooser object={object} wishes={wishes} wish={wish} />
        {(layout ? !layout.is_image : /Buffer|Svm/.test(object)) && (
          <BufferShape layout={layout} wishes={wishes} wish={wish} />
        )}
        {layout && layout.components > 1 && (
          <ChannelChooser components={layout.components} wishes={wishes} wish={wish} />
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
            <Elements
              key={layout.type}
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

export function Contents() {
  const choices = useChoices();
  if (!choices) return <div class="loading" />;
  const object = field("subject") || [...choices.keys()][0];
  if (object && isStopped.value) return <Viewer key={object} object={object} choices={choices} />;
  return (
    <Empty
      what="No memory to show"
      hint="Buffers and images can be read while the program is stopped."
    />
  );
}
