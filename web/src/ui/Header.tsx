import { duration, title } from "../format";
import { type Shortcut, useShortcuts } from "../keys";
import { type Mode, modes } from "../modes";
import { type Run, useSession } from "../session";
import { field, go, openCapture } from "../state";
import { toggleTheme } from "../theme";
import { Help } from "./Help";

const shortcuts: Shortcut[] = [{ keys: ["t"], help: "Light or dark theme", act: toggleTheme }];

function CapturePicker() {
  const { captures } = useSession();
  if (!captures.some(({ id }) => `${id}` === field("capture"))) return null;
  return (
    <select
      aria-label="Capture"
      value={field("capture")}
      onChange={(event) => openCapture(Number(event.currentTarget.value))}
    >
      {captures.map(({ id, path }) => (
        <option key={id} value={id}>
          {path}
        </option>
      ))}
    </select>
  );
}

function RunSummary({ run }: { run: Run }) {
  return (
    <>
      <span class="command" data-tip={run.command}>
        {run.command}
      </span>
      <span class="dim">{duration(run.end_ns)}</span>
      {!run.is_whole && (
        <span
          class="badge"
          data-tip="Still being recorded, or cut short. New data appears by itself."
        >
          Unfinished
        </span>
      )}
    </>
  );
}

export function Header({ mode, run }: { mode: Mode; run?: Run }) {
  useShortcuts(shortcuts);
  return (
    <header>
      <button type="button" class="brand" onClick={() => openCapture(null)}>
        <img src="/icon.svg" alt="" width="18" height="18" />
        hetscope
      </button>
      <nav class="modes" aria-label="Modes">
        {modes.map(({ name }) => (
          <button
            key={name}
            type="button"
            aria-current={name === mode.name}
            onClick={() => go({ mode: name })}
          >
            {title(name)}
          </button>
        ))}
      </nav>
      <div class="capture">
        <CapturePicker />
        {run && <RunSummary run={run} />}
      </div>
      <button
        type="button"
        class="icon"
        aria-label="Switch theme"
        data-tip="Light or dark theme"
        onClick={toggleTheme}
      >
        <span class="half-moon" />
      </button>
      <Help />
    </header>
  );
}
