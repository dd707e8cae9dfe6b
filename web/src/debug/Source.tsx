import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ask, Refusal } from "../api";
import { useShortcuts } from "../keys";
import { Empty } from "../ui/Loaded";
import { type Breakpoint, draftBreakpoint, placeOf } from "./Breakpoints";
import type { Handlers, Marks, SourceView } from "./codemirror";
import { baseName, visit, visited } from "./links";
import type { Frame } from "./Stack";
import {
  act,
  complain,
  debugQuestion,
  eachStop,
  frame,
  isInKernel,
  scope,
  stop,
  useStopLoad,
  useView,
} from "./session";
import type { Variable } from "./Variables";

interface Line {
  line: number;
  text: string | null;
  has_code: number | null;
}

interface Listing {
  file: string;
  lines: Line[];
}

interface SourceProps {
  frames: Frame[];
  breakpoints: Breakpoint[];
  locals: Variable[];
}

async function evaluate(subject: string): Promise<Variable | null> {
  if (!isInKernel.peek()) return null;
  const question = debugQuestion("value", { ...scope.peek(), subject });
  return ask<Variable>(question).then(
    ({ rows }) => rows[0] ?? null,
    () => null,
  );
}

function lineIn(file: string, breakpoint: Breakpoint): number | null {
  const at = placeOf(breakpoint);
  return at && `/${file}`.endsWith(`/${at.file}`) ? at.line : null;
}

function dotsOf({ file, lines }: Listing, breakpoints: Breakpoint[]): Marks["dots"] {
  const dots = new Map(
    lines.filter(({ has_code }) => has_code).map(({ line }) => [line, "possible"]),
  );
  for (const breakpoint of breakpoints) {
    const line = lineIn(file, breakpoint);
    const kind = breakpoint.condition ? "conditional" : "set";
    if (line) dots.set(line, breakpoint.is_enabled ? kind : "disabled");
  }
  return dots;
}

/** The values of the scalars that a line names. */
function remarkOn(text: string, locals: Variable[]): string {
  const names = new Set(text.match(/(?<![.>\w])[A-Za-z_]\w*/g));
  const named = locals.filter(({ name, children }) => !children && names.has(name));
  return named.map(({ name, value }) => `${name} = ${value}`).join(", ");
}

interface CodeProps {
  listing: Listing;
  line: Marks["line"];
  breakpoints: Breakpoint[];
  isKernel: boolean;
}

function Code({ listing, line, breakpoints, isKernel }: CodeProps) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<SourceView>();
  const press = useRef<Handlers["pressGutter"]>(() => {});
  press.current = (number, wantsCondition) => {
    const place = `${listing.file}:${number}`;
    const present = breakpoints.filter((each) => lineIn(listing.file, each) === number);
    if (!isKernel)
      complain(
        new Refusal("only a kernel's lines take breakpoints", "break on a call, as in `clFinish`"),
      );
    else if (wantsCondition) draftBreakpoint(`${place} if `);
    else if (!present.length) act("break", {}, place);
    else for (const { id } of present) act("delete", { id });
  };
  useEffect(() => {
    import("./codemirror").then(({ SourceView }) => {
      const pressGutter: Handlers["pressGutter"] = (...given) => press.current(...given);
      if (host.current) setView(new SourceView(host.current, { pressGutter, evaluate }));
    });
  }, []);
  useEffect(() => () => view?.destroy(), [view]);
  useShortcuts(
    useMemo(
      () => [
        {
          keys: ["F9"],
          help: "Set or remove a breakpoint",
          act: () => view && press.current(view.cursorLine(), false),
        },
      ],
      [view],
    ),
  );
  const text = useMemo(
    () => listing.lines.map(({ text }) => (text ?? "").replaceAll("\r", "")).join("\n"),
    [listing],
  );
  const dots = useMemo(() => dotsOf(listing, breakpoints), [listing, breakpoints]);
  useLayoutEffect(() => view?.setText(text), [view, text]);
  useLayoutEffect(() => view?.mark({ dots, line }), [view, text, dots, JSON.stringify(line)]);
  useLayoutEffect(() => {
    if (line) view?.reveal(line.number);
  }, [view, text, line?.number, eachStop.value, visited.value]);
  return <div class="debug-source" ref={host} />;
}

function useListing(file: string | undefined) {
  // Which lines have code depends on the kernel, but not on the step.
  const { session, kernel, state } = stop.value ?? {};
  return useStopLoad<Listing>(file ? `${session} ${kernel} ${state} ${file}` : null, async () => ({
    file: file as string,
    lines: (await ask<Line>(debugQuestion("source", { subject: file }))).rows,
  }));
}

const TAB_LIMIT = 6;

function Files({ files, current }: { files: string[]; current?: string }) {
  const open = (file: string) => visit({ file, line: null });
  const tabs = files.filter((file, index) => index < TAB_LIMIT || file === current);
  return (
    <nav class="tabs files" aria-label="Files">
      {tabs.map((file) => (
        <button
          key={file}
          type="button"
          aria-current={file === current}
          data-tip={file}
          onClick={() => open(file)}
        >
          {baseName(file)}
        </button>
      ))}
      {tabs.length < files.length && (
        <select
          aria-label="All files"
          value={current}
          onChange={(event) => open(event.currentTarget.value)}
        >
          {files.map((file) => (
            <option key={file}>{file}</option>
          ))}
        </select>
      )}
    </nav>
  );
}

interface SourceFile {
  file: string;
  kind: string;
  built_as: string | null;
  line: number | null;
}

/** An OpenCL program goes by the name of its file, where that is known. */
function fileOf(name: string, sources: SourceFile[]): string {
  const built = name.replace(/^Program#(\d+)$/, "program-$1.cl");
  return sources.find(({ built_as }) => built_as === built)?.file ?? built;
}

export function Source({ frames, breakpoints, locals }: SourceProps) {
  const sources = useView<SourceFile>("sources").value?.rows ?? [];
  const kinds = new Map(sources.map(({ file, kind }) => [file, kind]));
  // Past the frames of libraries, whose source is not here.
  const outward = frames.slice(frame.value);
  const chosen = outward.find(({ file, is_kernel }) => is_kernel || kinds.has(file ?? ""));
  const visiting = visited.value?.stamp === eachStop.value ? visited.value : null;
  const file = (visiting && fileOf(visiting.file, sources)) ?? chosen?.file ?? sources[0]?.file;
  const { value: listing, refusal } = useListing(file);

  function markedLine({ file, lines }: Listing): Marks["line"] {
    if (visiting?.line && visiting.file === file)
      return { number: visiting.line, kind: "visited", remark: "" };
    const kernelLine = !chosen && sources.find((source) => source.file === file)?.line;
    if (kernelLine) return { number: kernelLine, kind: "visited", remark: "" };
    if (chosen?.file !== file || !chosen.line) return null;
    const isNext = !frame.value;
    const remark = remarkOn(lines[chosen.line - 1]?.text ?? "", locals);
    return { number: chosen.line, kind: isNext ? "next" : "caller", remark };
  }
  if (!file)
    return (
      <Empty
        what="No source"
        hint="Kernels appear once they are built. Build the program with `-g` to see its own source."
      />
    );
  return (
    <>
      <Files files={[...new Set([...sources.map(({ file }) => file), file])]} current={file} />
      {refusal && <Empty what="No source" hint={refusal.message} />}
      {listing && (
        <Code
          listing={listing}
          line={markedLine(listing)}
          breakpoints={breakpoints}
          isKernel={["kernel", "local"].includes(kinds.get(listing.file) ?? "")}
        />
      )}
    </>
  );
}
