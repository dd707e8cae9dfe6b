// The bar that moves the session, and its keys.
import { type Shortcut, useShortcuts } from "../keys";
import { ItemPicker } from "./ItemPicker";
import {
  actNow,
  eachStop,
  inTurn,
  pause,
  pendingCount,
  type Status,
  status,
  stop,
} from "./session";

interface Control {
  action: string;
  title: string;
  keys: string[];
  /** An SVG path in a 16 x 16 box; a control without one shows its title. */
  icon?: string;
  isBackwards?: boolean;
  needsOpenGl?: boolean;
  suits: (status: Status) => boolean;
}

const inKernel = ({ state }: Status) => state === "kernel";
const isHeld = ({ state }: Status) => state === "kernel" || state === "host";
const canStart = ({ state, kind }: Status) =>
  state === "ready" || (state === "ended" && kind !== "process");
const canGo = (now: Status) => isHeld(now) || now.state === "ready";
const canDraw = (now: Status) => canGo(now) && now.has_opengl > 0;
const isAlive = (now: Status) => now.kind !== "capture" && (isHeld(now) || now.state === "running");

const GO = "M3 3v10M6.5 3v10l7-5z";
const OVER = "M2 8.5a6.2 6.2 0 0 1 11.5-1.5M14 3v4.5H9.5M8 11.5a1 1 0 1 0 .01 0";
const INTO = "M8 1.5v7.5M4.5 6 8 9.5 11.5 6M8 12.5a1 1 0 1 0 .01 0";
const OUT = "M8 9.5V2M4.5 5 8 1.5 11.5 5M8 12.5a1 1 0 1 0 .01 0";
const BACK_INTO = "M14 3H9.5v6M6.5 6.5l3 3 3-3M4.5 2 2 4.5 4.5 7M9.5 12.5a1 1 0 1 0 .01 0";
const BACK_OUT = "M10 9.5V2M7 4.5l3-3 3 3M4.5 6 2 8.5 4.5 11M10 12.5a1 1 0 1 0 .01 0";

// biome-ignore format: a table
const GROUPS: Control[][] = [
  [
    { action: "continue", title: "Continue", keys: ["F5", "c"], icon: GO, suits: (now) => isHeld(now) || canStart(now) },
    { action: "pause", title: "Pause", keys: ["F6", "p"], icon: "M5.5 3v10M10.5 3v10", suits: ({ state }) => state === "running" },
    { action: "next", title: "Step over", keys: ["F10", "n"], icon: OVER, suits: isHeld },
    { action: "step", title: "Step into", keys: ["F11", "s"], icon: INTO, suits: isHeld },
    { action: "finish", title: "Step out", keys: ["Shift + F11", "f"], icon: OUT, suits: isHeld },
  ],
  [
    { action: "reverse-continue", title: "Continue backwards", keys: ["Ctrl + F5", "C"], icon: GO, isBackwards: true, suits: inKernel },
    { action: "reverse-next", title: "Step back over", keys: ["Ctrl + F10", "N"], icon: OVER, isBackwards: true, suits: inKernel },
    { action: "reverse-step", title: "Step back into", keys: ["Ctrl + F11", "S"], icon: BACK_INTO, suits: inKernel },
    { action: "reverse-finish", title: "Step back out", keys: ["Ctrl + Shift + F11", "F"], icon: BACK_OUT, suits: inKernel },
  ],
  [
    { action: "next-call", title: "Next call", keys: ["F7"], suits: (now) => canGo(now) && now.kind !== "capture" },
    { action: "next-dispatch", title: "Next dispatch", keys: ["F8"], suits: canGo },
    { action: "next-draw", title: "Next draw", keys: ["Shift + F7"], needsOpenGl: true, suits: canDraw },
    { action: "next-frame", title: "Next frame", keys: ["Shift + F8"], needsOpenGl: true, suits: canDraw },
  ],
  [
    { action: "run", title: "Restart", keys: ["Ctrl + Shift + F5"], icon: "M3 6a5.4 5.4 0 1 1-.2 3.5M2.5 2v4h4", suits: ({ kind, state }) => kind !== "process" && state !== "ready" },
    { action: "detach", title: "Detach", keys: [], icon: "M9.5 2.5h4v4M13.5 2.5l-6 6M6.5 3.5h-4v10h10v-4", suits: isAlive },
    { action: "kill", title: "End the program", keys: ["Shift + F5"], icon: "M3.5 3.5h9v9h-9z", suits: isAlive },
  ],
];

/** These two must get past a long search that is waiting for its answer. */
const URGENT = ["pause", "kill"];

const STEP = /^(reverse-)?(next|step|finish)$/;

let urgentCount = 0;
/** The stop that the latest step inside a kernel set out from. */
let steppedFrom: string | undefined;

/** A slow step is answered as running. The keys that follow it must count all the same. */
async function awaitStep({ suits }: Control) {
  const mustWait = (now?: Status | null) =>
    now?.state === "running" && !suits(now) && steppedFrom === eachStop.peek();
  while (mustWait(status.peek())) await pause(10);
}

function operate(control: Control) {
  const { action, suits } = control;
  if (URGENT.includes(action)) {
    urgentCount++;
    return actNow(action);
  }
  const urgentCountAtPress = urgentCount;
  return inTurn(async () => {
    await awaitStep(control);
    const now = status.peek();
    if (!now || !suits(now) || urgentCount !== urgentCountAtPress) return false;
    steppedFrom = inKernel(now) && STEP.test(action) ? eachStop.peek() : undefined;
    return actNow(action === "continue" && canStart(now) ? "run" : action);
  });
}

const shortcuts: Shortcut[] = GROUPS.flat()
  .filter(({ keys }) => keys.length)
  .map((control) => ({ keys: control.keys, help: control.title, act: () => operate(control) }));

function ControlButton({ control, now }: { control: Control; now: Status }) {
  const { action, keys, icon, isBackwards, suits } = control;
  if (control.needsOpenGl && !now.has_opengl) return null;
  const title = action === "continue" && canStart(now) ? "Run" : control.title;
  return (
    <button
      type="button"
      class={icon ? "icon" : "plain"}
      data-action={action}
      aria-label={title}
      data-tip={keys[0] ? `${title} (${keys[0]})` : title}
      disabled={!suits(now) && !(action === "pause" && pendingCount.value)}
      onClick={() => operate(control)}
    >
      {icon ? (
        <svg viewBox="0 0 16 16" class={isBackwards ? "mirrored" : ""} aria-hidden="true">
          <path d={icon} />
        </svg>
      ) : (
        title
      )}
    </button>
  );
}

export function Controls({ now }: { now: Status }) {
  useShortcuts(shortcuts);
  return (
    <div class="toolbar controls" role="toolbar" aria-label="Run control">
      {GROUPS.map((group, index) => (
        <div class="group" key={index}>
          {group.map((control) => (
            <ControlButton key={control.action} control={control} now={now} />
          ))}
        </div>
      ))}
      {stop.value?.state === "kernel" && <ItemPicker at={stop.value} />}
      <span class="caption command" data-tip={now.title}>
        {now.title}
      </span>
    </div>
  );
}
