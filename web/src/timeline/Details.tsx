// All that is known of the selected call and its command.

import { type Answer, type Cell, type Row, type Table, useTable } from "../api";
import { cellText, columnTitle, time, valueText } from "../format";
import type { Run } from "../session";
import { go, openKernelSource, openPanel, openSource } from "../state";
import { showInTable } from "../table/following";
import { type Pair, Pairs } from "../table/Pairs";
import { CloseButton } from "../ui/CloseButton";
import { Empty, Loaded } from "../ui/Loaded";
import { type Selection, select } from "./selection";

const SHOWN_ELSEWHERE = /^(id|pid|name|args|api|duration_ns|\w+_id)$/;

function fieldsOf({ columns, rows: [row] }: Table): Pair[] {
  return columns
    .filter(({ name }) => !SHOWN_ELSEWHERE.test(name) && (row?.[name] ?? "") !== "")
    .filter(({ name }) => name !== "status" || (row?.status && !row.status_name))
    .map((column) => ({
      name: columnTitle(column),
      value:
        column.type === "time"
          ? time(Number(row?.[column.name]), 1)
          : valueText(column, row?.[column.name]),
      help: column.help,
    }));
}

/** From text such as `size=4096, origin={0, 0, 0} -> Buffer#3`. */
function argumentsOf({ args, pid }: Row): Pair[] {
  return `${args}`
    .replace(/(^| )-> (?=[^"]*$)/, ", result=")
    .split(/, (?=\w+=(?:[^"]*"[^"]*")*[^"]*$)/)
    .filter(Boolean)
    .map((piece) => {
      const [name = "", ...rest] = piece.split("=");
      const value = rest.join("=");
      const follow = () => openPanel("object", { object: `${pid}:${value}`, selected: null });
      return { name, value, follow: /^[A-Z]\w+#\d+$/.test(value) ? follow : undefined };
    });
}

interface Frame {
  function: string;
  module: string;
  place: string | null;
  file_id: number;
  line: number;
}

function Stack({ id }: { id: Cell }) {
  const answer = useTable<Frame>({ path: "frames", parameters: { stack: id, limit: 200 } });
  return (
    <section>
      <h2 class="heading">Called from</h2>
      {answer.value?.rows.map((frame, index) => (
        <button
          key={index}
          type="button"
          class="frame"
          data-tip={`${frame.function}\n${frame.module}`}
          onClick={() =>
            openSource(frame.function, {
              place: frame.place,
              excerpt: `${frame.file_id}:${frame.line}`,
            })
          }
        >
          <span>{frame.function}</span>
          <span class={frame.place ? "link" : "dim"}>{frame.place ?? frame.module}</span>
        </button>
      ))}
    </section>
  );
}

function Record({
  table,
  subject,
  hasKernelSource,
}: {
  table: Table;
  subject: string;

  hasKernelSource: boolean;
}) {
  const [row] = table.rows;
  if (!row) return null;
  return (
    <>
      <section>
        <div class="heading">
          <h2>
            {row.name} <span class="dim unbroken">{cellText("duration", row.duration_ns)}</span>
          </h2>
          <button type="button" class="link" onClick={() => showInTable(subject, `${row.id}`)}>
            In its table
          </button>
        </div>
        {hasKernelSource && row.kind === "kernel" && (
          <button type="button" class="link" onClick={() => openKernelSource(`${row.name}`)}>
            Counters and findings by line
          </button>
        )}
        <Pairs pairs={fieldsOf(table)} />
      </section>
      {row.stack_id ? <Stack id={row.stack_id} /> : null}
      {row.args && (
        <section>
          <h2 class="heading">Arguments</h2>
          <Pairs pairs={argumentsOf(row)} />
        </section>
      )}
    </>
  );
}

function Records({ selection, run }: { selection: Selection; run: Run }) {
  if (!selection.calls.rows.length && !selection.commands.rows.length)
    return <Empty what="This capture does not hold it" />;
  const order =
    selection.subject === "calls"
      ? (["calls", "commands"] as const)
      : (["commands", "calls"] as const);
  return (
    <>
      {order.map((subject) => (
        <Record
          key={subject}
          table={selection[subject]}
          subject={subject}
          hasKernelSource={run.has_line_counts + run.has_faults > 0}
        />
      ))}
    </>
  );
}

export function Details({ answer, run }: { answer: Answer<Selection>; run: Run }) {
  const isCommand = answer.value?.subject === "commands";
  const otherSubject = isCommand ? "calls" : "commands";
  const other = answer.value?.[otherSubject].rows[0];
  return (
    <aside class="details" aria-label="Selection">
      <div class="heading">
        <b class="wide">{isCommand ? "Device command" : "API call"}</b>
        {other && (
          <button type="button" class="link" onClick={() => select(`${otherSubject}:${other.id}`)}>
            {isCommand ? "Go to the call" : "Go to the command"}
          </button>
        )}
        <CloseButton label="Drop the selection" onClick={() => go({ selected: null })} />
      </div>
      <Loaded answer={answer}>{(selection) => <Records selection={selection} run={run} />}</Loaded>
    </aside>
  );
}
