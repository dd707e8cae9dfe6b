import { useMemo, useState } from "preact/hooks";
import { duration } from "../format";
import { useShortcuts } from "../keys";
import { panels } from "../panels";
import type { Run } from "../session";
import { chosenRange, chosenThreads, field, go, openPanel } from "../state";
import { Details } from "../timeline/Details";
import { useSelection } from "../timeline/selection";
import { Timeline } from "../timeline/Timeline";
import { Splitter } from "../ui/Splitter";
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
    <>
      <Timeline run={run} height={timelineHeight} selection={selection.value} />
      <Splitter onResize={setTimelineHeight} />
      <div class="lower">
        <section class="panels">
          <nav class="tabs" aria-label="Panels">
            {offered.map((panel) => (
              <button
                key={panel.name}
                type="button"
                aria-current={panel === current}
                onClick={() => openPanel(panel.name)}
              >
                {panel.title}
              </button>
            ))}
            <FilterChips />
          </nav>
          <div class="panel" key={current.name}>
            <current.Body run={run} />
          </div>
        </section>
        {field("selected") && <Details answer={selection} run={run} />}
      </div>
    </>
  );
}

export function Profile({ run }: { run?: Run }) {
  return run ? <Workspace run={run} /> : <Welcome />;
}
