import { useEffect, useState } from "preact/hooks";
import { ask, type Refusal } from "../api";
import { generation, go } from "../state";
import { Problem } from "../ui/Loaded";
import { whenSaved } from "./Settings";

interface State {
  project: string;
  is_running: number;
  stop_count: number;
  exit_status: number | null;
  output: string;
}

const LOOK_INTERVAL_MS = 400;

function describe({ is_running, stop_count, exit_status }: State): string {
  if (is_running) return stop_count ? "Asked the program to end…" : "Recording…";
  return exit_status === null ? "" : `Ended with exit status ${exit_status}`;
}

export function Recording({ hasCommand }: { hasCommand: boolean }) {
  const [state, setState] = useState<State>();
  const [refusal, setRefusal] = useState<Refusal>();
  async function send(path: string, body?: string) {
    const [next] = (await ask<State>({ path, body })).rows;
    // A capture has appeared or grown.
    if (state?.is_running || next?.is_running) generation.value++;
    setState(next);
    setRefusal(undefined);
  }
  useEffect(() => {
    if (state && !state.is_running) return;
    const timer = setTimeout(
      () => send("recording").catch(setRefusal),
      state ? LOOK_INTERVAL_MS : 0,
    );
    return () => clearTimeout(timer);
  }, [state]);
  const start = () =>
    whenSaved()
      .then(() => send("start", ""))
      .catch(setRefusal);
  const debug = () =>
    whenSaved()
      .then(() => ask({ path: "debug_project", body: "" }))
      .then(() => go({ mode: "debug" }), setRefusal);
  if (!state) return null;
  return (
    <>
      <h1>{state.project}</h1>
      <div class="actions">
        {state.is_running ? (
          <button type="button" class="plain" onClick={() => send("stop", "").catch(setRefusal)}>
            {state.stop_count ? "Kill" : "Stop"}
          </button>
        ) : (
          <button type="button" class="plain primary" onClick={start}>
            Record
          </button>
        )}
        <button type="button" class="plain" onClick={debug}>
          Debug
        </button>
        <span class="dim" role="status">
          {describe(state) || (hasCommand ? "" : "Name the command to run first.")}
        </span>
      </div>
      {refusal && <Problem refusal={refusal} />}
      {state.output && (
        <div class="output">
          <pre>{state.output}</pre>
        </div>
      )}
    </>
  );
}
