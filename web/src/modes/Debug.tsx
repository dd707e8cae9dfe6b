import { useState } from "preact/hooks";
import { Banner, Complaint } from "../debug/Banner";
import { Breakpoints, useBreakpoints } from "../debug/Breakpoints";
import { Controls } from "../debug/Controls";
import { openTool } from "../debug/links";
import { tools } from "../debug/panels";
import { Source } from "../debug/Source";
import { Stack, useStack } from "../debug/Stack";
import { NoSession, Start } from "../debug/Start";
import {
  openCaptureSession,
  pendingCount,
  type Status,
  status,
  useFollowing,
} from "../debug/session";
import { Locals, useLocals, Watches } from "../debug/Variables";
import { type Run, useSession } from "../session";
import { field } from "../state";
import { Splitter } from "../ui/Splitter";
import { Tabs } from "../ui/Tabs";

function Tools({ now }: { now: Status }) {
  const offered = tools.filter(({ suits }) => suits?.(now) ?? true);
  const current = offered.find(({ name }) => name === field("tool")) ?? offered[0];
  return (
    <section class="panels lower">
      <Tabs label="Panels" tabs={offered} current={current?.name} choose={openTool} />
      <div class="panel" key={current?.name}>
        {current && <current.Body />}
      </div>
    </section>
  );
}

/** The session stays as it is when another capture is chosen, until the user says otherwise. */
function OtherCapture({ now, run }: { now: Status; run?: Run }) {
  const path = useSession().captures[Number(field("capture"))]?.path;
  if (!run?.has_snapshots || path === now.title) return null;
  return (
    <p class="note">
      This session is of {now.title}.{" "}
      <button type="button" class="link" onClick={openCaptureSession}>
        End it and debug {path}
      </button>
    </p>
  );
}

const NONE: never[] = [];

function Workspace({ now }: { now: Status }) {
  const [sourceHeight, setSourceHeight] = useState<number>();
  const [stack, locals, breakpoints] = [useStack(), useLocals(), useBreakpoints()];
  const placed = breakpoints.value?.rows ?? NONE;
  const isBusy =
    pendingCount.value > 0 || stack.isLoading || locals.isLoading || breakpoints.isLoading;
  return (
    <div class="stack debug" data-state={now.state} aria-busy={isBusy}>
      <Controls now={now} />
      <div class="beside">
        <div class="side bar">
          <Locals answer={locals} />
          <Watches />
          <Stack answer={stack} />
          <Breakpoints answer={breakpoints} />
        </div>
        <div class="stack">
          <div class="stack upper" style={sourceHeight ? { flex: `0 1 ${sourceHeight}px` } : {}}>
            {pendingCount.value > 0 && <div class="loading" />}
            {now.state === "ready" ? (
              <Start breakpoints={placed} />
            ) : (
              <Source
                frames={stack.value?.rows ?? NONE}
                breakpoints={placed}
                locals={locals.value?.rows ?? NONE}
              />
            )}
            <Complaint />
            <Banner now={now} />
          </div>
          <Splitter onResize={setSourceHeight} />
          <Tools now={now} />
        </div>
      </div>
    </div>
  );
}

export function Debug({ run }: { run?: Run }) {
  useFollowing();
  const now = status.value;
  if (now === undefined) return <Complaint />;
  if (!now) return <NoSession run={run} />;
  return (
    <>
      <OtherCapture now={now} run={run} />
      <Workspace key={now.session} now={now} />
    </>
  );
}
