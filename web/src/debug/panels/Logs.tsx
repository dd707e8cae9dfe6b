// What the program has done and said, with the latest in sight.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { count, time } from "../../format";
import { Empty, Loaded } from "../../ui/Loaded";
import { eachEvent, isInKernel, status, useView } from "../session";

interface ProgramEvent {
  number: number;
  time_ns: number;
  kind: string;
  text: string;
}

const EVENT_LIMIT = 1000;

/** A driver loads and starts so many of these that they would bury the program's own words. */
const CHATTER = ["library", "thread"];
const showsChatter = signal(false);

export function Events() {
  return (
    <>
      <button
        type="button"
        class="plain chatter"
        aria-pressed={showsChatter.value}
        onClick={() => {
          showsChatter.value = !showsChatter.value;
        }}
      >
        Libraries and threads
      </button>
      <EventLog />
    </>
  );
}

function EventLog() {
  const first = Math.max(0, (status.value?.event_count ?? 0) - EVENT_LIMIT);
  const answer = useView<ProgramEvent>("events", { first }, eachEvent);
  const hidden = showsChatter.value ? [] : CHATTER;
  const isShown = (kind: string) => !hidden.includes(kind);
  const log = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) log.current?.scrollTo(0, log.current.scrollHeight);
  });
  return (
    <div
      class="scroller log"
      role="log"
      ref={log}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 4;
      }}
    >
      {first > 0 && <p class="note">{count(first)} earlier events are under Tables.</p>}
      <Loaded answer={answer}>
        {({ rows }) =>
          rows.length ? (
            rows
              .filter(({ kind }) => isShown(kind))
              .map(({ number, time_ns, kind, text }) => (
                <div key={number} data-kind={kind}>
                  <span class="dim">{time(time_ns, 1e6)}</span>
                  <span class="dim">{kind}</span>
                  <pre>{text}</pre>
                </div>
              ))
          ) : (
            <Empty
              what="No events yet"
              hint="Output, threads, libraries, build logs and signals appear here."
            />
          )
        }
      </Loaded>
    </div>
  );
}

export function Printed() {
  const answer = useView<{ text: string }>("printed", isInKernel.value ? {} : null);
  const text = answer.value?.rows.map(({ text }) => text.replace(/\n$/, "")).join("\n");
  if (text) return <pre class="sheet">{text}</pre>;
  return (
    <Empty
      what="Nothing printed"
      hint="Inside a kernel, this is what the work-group has printed with `printf` up to this step."
    />
  );
}
