import { useMemo, useState } from "preact/hooks";
import { Explorer } from "../explorer/Explorer";
import { duration } from "../format";
import { type Shortcut, useShortcuts } from "../keys";
import { panels } from "../panels";
import type { Run } from "../session";
import { chosenRange, chosenThreads, field, go, openPanel } from "../state";
import { Details } from "../timeline/Details";
import { useSelection } from "../timeline/selection";
import { Timeline } from "../timeline/Timeline";
import { Splitter } from "../ui/Splitter";
import { Tabs } from "../ui/Tabs";
import { Welcome } from "./Welcome";

function Chip({ text, clear }: { text: string; clear: () => void }) {
  return (
    <button
      type="button"
      class="chip"
      data-tip="The panels obey this. Click to drop it."
      onClick={clear}
    >
      {text} <span aria-hidden="true">×</span>
    </button>
  );
}

function FilterChips() {
  const range = chosenRange.value;
  const threads = chosenThreads.value;
  return (
    <div class="chips">
      {range && (
        <Chip text={`Range ${duration(range.to - range.from)}`} clear={() => go({ range: null })} />
      )}
      {threads.length > 0 && (
        <Chip
          text={threads.length > 1 ? `${threads.length} threads` : `Thread ${threads[0]}`}
          clear={() => go({ threads: null })}
        />
      )}
    </div>
  );
}

const toggleTracks = () => go({ folded: field("folded") ? null : 1 });
const foldShortcuts: Shortcut[] = [
  { keys: ["m"], help: "Hide or show the tracks", act: toggleTracks },
];

function FoldButton() {
  useShortcuts(foldShortcuts);
  const action = field("folded") ? "Show the tracks" : "Hide the tracks, for a larger panel";
  return (
    <button
      type="button"
      class="icon fold"
      aria-label={action}
      aria-pressed={field("folded") !== ""}
      data-tip={action}
      onClick={toggleTracks}
    />
  );
}

function Workspace({ run }: { run: Run }) {
  const current = panels.find(({ name }) => name === field("panel")) ?? panels[0];
  const offered = useMemo(
    () => panels.filter((panel) => panel === current || (panel.suits?.(run) ?? true)),
    [run, current],
  );
  const selection = useSelection();
  const [timelineHeight, setTimelineHeight] = useState<number>();
  useShortcuts(
    useMemo(
      () => [
        {
          keys: ["[", "]"],
          help: "Previous or next panel",
          act: (index) => {
            const next = offered.at((offered.indexOf(current) + 2 * index - 1) % offered.length);
            openPanel((next ?? current).name);
          },
        },
      ],
      [offered, current],
    ),
  );
  return (
    <div class="beside">
      <Explorer run={run} />
      <div class="stack">
        <Timeline run={run} height={timelineHeight} selection={selection.value} />
        {!field("folded") && <Splitter onResize={setTimelineHeight} />}
        <section class="panels lower">
          <Tabs label="Panels" tabs={offered} current={current.name} choose={openPanel}>
            <FilterChips />
            <FoldButton />
          </Tabs>
          <div class="beside">
            <div class="panel" key={current.name}>
              <current.Body run={run} />
            </div>
            {field("selected") && <Details answer={selection} run={run} />}
          </div>
        </section>
      </div>
    </div>
  );
}

export function Profile({ run }: { run?: Run }) {
  return run ? <Workspace run={run} /> : <Welcome />;
}
