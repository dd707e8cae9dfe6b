// The panels that are a table of the debugger's, with details of the chosen row beside it.
import type { ReadonlySignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Parameters, type Row, useTable } from "../../api";
import { title } from "../../format";
import { adjust, FRESH_TABLE, field, go } from "../../state";
import { DataTable } from "../../table/DataTable";
import { Field } from "../fields";
import { debugLinkOf, hasContents, openTool, visit } from "../links";
import { Rows } from "../Section";
import { type Frame, FrameRow } from "../Stack";
import { debugQuestion, useView } from "../session";

function Origin({ row }: { row: Row }) {
  const answer = useView<Frame>("call_stack", { subject: row.stack_id });
  const { object } = row;
  return (
    <aside class="origin side" aria-label="Origin">
      <div class="heading">
        <h2>{object ? `${object} was created at` : `${row.name} was called from`}</h2>
        {typeof object === "string" && hasContents(object) && (
          <button
            type="button"
            class="link"
            onClick={() => openTool("contents", { subject: object })}
          >
            Contents
          </button>
        )}
      </div>
      <Rows answer={answer}>
        {(frame) => (
          <FrameRow
            key={frame.frame}
            row={frame}
            choose={() => frame.file && visit({ file: frame.file, line: frame.line })}
          />
        )}
      </Rows>
    </aside>
  );
}

interface DebugTableProps {
  view: string;
  parameters?: Parameters;
  stamp?: ReadonlySignal<string>;
  caption?: string;
  empty?: string;
  controls?: ComponentChildren;
}

export function DebugTable({ view, parameters, stamp, ...rest }: DebugTableProps) {
  const [chosen, choose] = useState<Row>();
  const nameOf = (row?: Row) => row?.id ?? row?.object;
  function link(row: Row) {
    if (!row.stack_id) return debugLinkOf(row);
    const isCurrent = chosen !== undefined && nameOf(row) === nameOf(chosen);
    return { isCurrent, follow: () => choose(isCurrent ? undefined : row) };
  }
  return (
    <div class="beside">
      <DataTable
        name={view}
        question={debugQuestion(view, parameters, stamp)}
        link={link}
        {...rest}
      />
      {chosen && <Origin row={chosen} />}
    </div>
  );
}

export function Memory() {
  const [showsLeaks, setShowsLeaks] = useState(false);
  const toggle = (
    <button
      type="button"
      class="plain"
      aria-pressed={showsLeaks}
      onClick={() => setShowsLeaks(!showsLeaks)}
    >
      Leaks
    </button>
  );
  const view = showsLeaks ? "leaks" : "memory";
  return (
    <DebugTable
      key={view}
      view={view}
      controls={toggle}
      caption="Click an object to see where it was created"
    />
  );
}

/** These have a place of their own in the page. */
const PLACED = `breakpoints stack sources source history call_stack explorer memory leaks layout
  contents locals value children displays grid printed comparison state changes uniforms`.split(
  /\s+/,
);

export function OtherTables() {
  const all = useTable<{ name: string; summary: string }>({ path: "debug_views", isSteady: true });
  const views = all.value?.rows.filter(({ name }) => !PLACED.includes(name)) ?? [];
  const current = views.find(({ name }) => name === field("table")) ?? views[0];
  const subject = (
    <Field
      label="Subject"
      placeholder="Object, as Kernel#1"
      value={field("subject")}
      change={(subject) => adjust({ subject })}
    />
  );
  return (
    <div class="beside">
      <nav class="list" aria-label="Tables">
        {views.map((view) => (
          <button
            key={view.name}
            type="button"
            aria-current={view === current}
            data-tip={view.summary}
            onClick={() => go({ ...FRESH_TABLE, table: view.name, subject: null })}
          >
            {title(view.name)}
          </button>
        ))}
      </nav>
      {current && (
        <DebugTable
          key={current.name}
          view={current.name}
          parameters={{ subject: field("subject") }}
          caption={current.summary}
          controls={subject}
        />
      )}
    </div>
  );
}
