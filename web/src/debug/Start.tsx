// What stands in place of the source while there is nothing to show.
import type { Run } from "../session";
import { Complaint } from "./Banner";
import { type Breakpoint, occasions } from "./Breakpoints";
import { act, openCaptureSession, pendingCount } from "./session";

export function Start({ breakpoints }: { breakpoints: Breakpoint[] }) {
  return (
    <div class="sheet">
      <div class="welcome start">
        <h2>Start</h2>
        <button type="button" class="choice" onClick={() => act("next-dispatch")}>
          <b>Run to the first dispatch</b>
          <kbd>F8</kbd>
        </button>
        <button type="button" class="choice" onClick={() => act("run")}>
          <b>Run to a breakpoint</b>
          <kbd>F5</kbd>
        </button>
        <h2>Stop when</h2>
        {occasions().map(({ place, help }) => {
          const id = breakpoints.find((breakpoint) => breakpoint.place === place)?.id;
          return (
            <label key={place}>
              <input
                type="checkbox"
                checked={Boolean(id)}
                onChange={() => (id ? act("delete", { id }) : act("break", {}, place))}
              />
              {help}
            </label>
          );
        })}
      </div>
    </div>
  );
}

function CaptureButton() {
  return (
    <button
      type="button"
      class="choice"
      disabled={pendingCount.value > 0}
      onClick={openCaptureSession}
    >
      <b>Debug this capture</b>
      <span>Compiles and replays the kernels that it holds</span>
    </button>
  );
}

export function NoSession({ run }: { run?: Run }) {
  return (
    <div class="sheet">
      <div class="welcome">
        <h1>Why is the result wrong?</h1>
        <p>Stop any program at a call, and step through its kernels forwards and backwards:</p>
        <pre>hetscope debug --view -- ./program</pre>
        <h2>From a capture</h2>
        {run?.has_snapshots ? (
          <CaptureButton />
        ) : (
          <>
            <p>
              {run && "This capture holds no snapshots. "}Save dispatches now, and debug them later
              or elsewhere:
            </p>
            <pre>hetscope record --snapshot -- ./program</pre>
          </>
        )}
        <Complaint />
      </div>
    </div>
  );
}
