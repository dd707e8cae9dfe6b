// Runs a kernel's snapshot on the real device, as it was recorded and with changes.

import { useEffect, useRef, useState } from "preact/hooks";
import type { CodeEditor } from "../analyze/codemirror";
import { type Answer, ask, exactly, type Parameters, type Row, type Table, useTable } from "../api";
import { Grid } from "../table/Grid";
import { CloseButton } from "../ui/CloseButton";
import { Empty, Loaded, Notes } from "../ui/Loaded";

interface EditorProps {
  text: string;
  kernel: string;
  onChange: (text: string) => void;
}

function SourceEditor({ text, kernel, onChange }: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    let editor: CodeEditor | undefined;
    import("../analyze/codemirror").then(({ CodeEditor }) => {
      if (host.current) editor = new CodeEditor(host.current, text, onChange);
      const line = text.split("\n").findIndex((line) => line.includes(`void ${kernel}(`));
      if (line > 0) editor?.reveal(line + 1, "start");
    });
    return () => editor?.destroy();
  }, [text, onChange]);
  return <div class="editor" ref={host} />;
}

function Trials({ answer }: { answer: Answer<Table> }) {
  const hasReasons = answer.value?.rows.some((row) => row.reason !== null);
  return (
    <div class="scroller">
      <Loaded answer={answer}>
        {(table) => (
          <>
            <Notes notes={table.notes} />
            <Grid
              table={table}
              shows={({ name, is_detail }) =>
                name === "reason" ? Boolean(hasReasons) : name !== "kernel" && !is_detail
              }
              link={() => null}
            />
            {table.rows[0]?.device && <p class="aside">Measured on {table.rows[0].device}</p>}
          </>
        )}
      </Loaded>
    </div>
  );
}

interface BenchProps {
  snapshot: Row;
  source: string;
}

function Bench({ snapshot, source }: BenchProps) {
  const [edited, setEdited] = useState(source);
  const [answer, setAnswer] = useState<Answer<Table>>({ isLoading: true });
  const form = useRef<HTMLFormElement>(null);
  // Only a click runs the device: nothing here asks again by itself.
  const run = (more: Parameters = {}) => {
    const given = Object.fromEntries(new FormData(form.current ?? undefined)) as Parameters;
    const parameters = { ...given, ...more, command: snapshot.command_id };
    // The editor ends every line in LF.
    const isEdited = edited.replace(/\r\n?/g, "\n") !== source.replace(/\r\n?/g, "\n");
    setAnswer({ value: answer.value, isLoading: true });
    ask({ path: "replay", parameters, body: isEdited ? edited : "" }).then(
      (value) => setAnswer({ value, isLoading: false }),
      (refusal) => setAnswer({ refusal, isLoading: false }),
    );
  };
  useEffect(() => run(), []);
  return (
    <div class="replay">
      <SourceEditor text={source} kernel={`${snapshot.kernel}`} onChange={setEdited} />
      <div class="stack">
        <form
          class="toolbar"
          ref={form}
          onSubmit={(event) => {
            event.preventDefault();
            if (!answer.isLoading) run();
          }}
        >
          <input name="local" aria-label="Group size" placeholder="Group size" size={10} />
          <input name="options" aria-label="Options to add" placeholder="Options to add" />
          <button type="submit" class="plain" disabled={answer.isLoading}>
            Run
          </button>
          <button
            type="button"
            class="plain"
            disabled={answer.isLoading}
            onClick={() => run({ sweep: 1 })}
          >
            Sweep group sizes
          </button>
        </form>
        <Trials answer={answer} />
      </div>
    </div>
  );
}

function Snapshot({ snapshot }: { snapshot: Row }) {
  const parameters = { command: snapshot.command_id };
  const answer = useTable({ path: "snapshot_source", parameters, isSteady: true });
  return (
    <Loaded answer={answer}>
      {({ rows }) => <Bench snapshot={snapshot} source={`${rows[0]?.source ?? ""}`} />}
    </Loaded>
  );
}

function choose(snapshots: Row[], kernel: Row): Row | undefined {
  const kept = snapshots.filter((row) => row.state === "kept" && row.command_id !== null);
  const alike = kept.filter((row) =>
    ["global_size", "local_size"].every((name) => row[name] === kernel[name]),
  );
  return alike.find((row) => row.program === kernel.program) ?? alike[0] ?? kept[0];
}

/** `kernel` is a row of the kernels view. */
export function Replay({ kernel, close }: { kernel: Row; close: () => void }) {
  const parameters = { view: "snapshots", name: exactly(`${kernel.name}`), limit: 1000 };
  const answer = useTable({ path: "view", parameters, isSteady: true });
  const snapshot = answer.value && choose(answer.value.rows, kernel);
  const refused = answer.value?.rows.find((row) => row.reason);
  const hint = refused ? `${refused.reason}; ${refused.remedy}` : "record with `--snapshot`";
  return (
    <div class="stack">
      <div class="toolbar">
        <b>{kernel.name}</b>
        <span class="caption">
          {snapshot &&
            `dispatch ${snapshot.dispatch}, ${snapshot.global_size} work-items, on this machine's device`}
        </span>
        <CloseButton label="Close the replay" onClick={close} />
      </div>
      <Loaded answer={answer}>
        {() =>
          snapshot ? (
            <Snapshot snapshot={snapshot} />
          ) : (
            <Empty what="The capture holds no snapshot of this kernel" hint={hint} />
          )
        }
      </Loaded>
    </div>
  );
}
