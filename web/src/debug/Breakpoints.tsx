import { createRef } from "preact";
import { counted } from "../format";
import { baseName, type Place, visit } from "./links";
import { Entry, RowButton, Rows, Section } from "./Section";
import { act, eachChange, status, stop, useView } from "./session";

export interface Breakpoint {
  id: number;
  kind: string;
  place: string;
  condition: string | null;
  is_enabled: number;
  hits: number;
  ignore: number;
  file: string | null;
  line: number | null;
  note: string | null;
}

/** The breakpoints that need no name. */
const OCCASIONS = [
  { place: "error", help: "A call fails" },
  { place: "nan", help: "A dispatch writes a NaN or an infinity" },
  { place: "check", help: "A kernel goes out of bounds or races" },
  { place: "leak", help: "Objects are left at exit" },
  { place: "deprecated", help: "A deprecated function is called" },
];

const OPENGL_OCCASIONS = [
  { place: "draw", help: "OpenGL is about to draw" },
  { place: "frame", help: "A frame is about to end" },
  { place: "message", help: "OpenGL gives a debug message" },
  { place: "redundant", help: "A call sets what is set already" },
];

export function occasions() {
  return status.value?.has_opengl ? [...OCCASIONS, ...OPENGL_OCCASIONS] : OCCASIONS;
}

const entry = createRef<HTMLInputElement>();

/** Leaves the user to finish it. */
export function draftBreakpoint(text: string) {
  const input = entry.current;
  if (!input) return;
  input.closest("details")?.setAttribute("open", "");
  input.value = text;
  input.focus();
}

/** Until a kernel has been compiled with it, a line breakpoint is where it was asked for. */
export function placeOf({ kind, place, file, line }: Breakpoint): Place | null {
  if (file) return { file, line };
  const [, asked, number] = /^(.+):(\d+)$/.exec(place) ?? [];
  return kind === "line" && asked?.includes(".") ? { file: asked, line: Number(number) } : null;
}

export function useBreakpoints() {
  return useView<Breakpoint>("breakpoints", {}, eachChange);
}

function BreakpointRow({ breakpoint }: { breakpoint: Breakpoint }) {
  const { id, kind, place, condition, is_enabled, hits, ignore, note } = breakpoint;
  const at = placeOf(breakpoint);
  const where = at
    ? `${baseName(at.file)}:${at.line}`
    : kind === "watch"
      ? `${place} changes`
      : place;
  const text = condition ? `${where} if ${condition}` : where;
  return (
    <div class="row" aria-current={stop.value?.breakpoint === id}>
      <input
        type="checkbox"
        aria-label={`Enable ${text}`}
        checked={Boolean(is_enabled)}
        onChange={() => act(is_enabled ? "disable" : "enable", { id })}
      />
      <button
        type="button"
        class="value"
        data-tip={note ? `${text}\n${note}` : text}
        onClick={() => at && visit(at)}
      >
        {text} <span class="dim">{note}</span>
      </button>
      <span class="type">{ignore ? `skips ${ignore}` : hits ? counted(hits, "hit") : ""}</span>
      <span class="actions">
        <input
          type="number"
          min="0"
          aria-label={`Hits of ${text} to skip`}
          data-tip="Let this many hits pass"
          placeholder="skip"
          onChange={({ currentTarget }) => act("ignore", { id, count: currentTarget.value })}
        />
        <RowButton label={`Remove ${text}`} sign="×" act={() => act("delete", { id })} />
      </span>
    </div>
  );
}

export function Breakpoints({ answer }: { answer: ReturnType<typeof useBreakpoints> }) {
  return (
    <Section title="Breakpoints">
      <Rows answer={answer}>
        {(breakpoint) =>
          breakpoint.kind !== "display" && (
            <BreakpointRow key={breakpoint.id} breakpoint={breakpoint} />
          )
        }
      </Rows>
      <Entry
        label="Add a breakpoint"
        placeholder="Add a call, kernel or KERNEL:LINE if EXPR"
        list="occasions"
        inputRef={entry}
        submit={(text) => act("break", {}, text)}
      />
      <datalist id="occasions">
        {occasions().map(({ place, help }) => (
          <option key={place} value={place} label={help} />
        ))}
      </datalist>
    </Section>
  );
}
