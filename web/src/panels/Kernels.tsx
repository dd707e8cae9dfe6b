import { useState } from "preact/hooks";
import { analyzeRecorded } from "../analyze/draft";
import { exactly, type Row, useTable } from "../api";
import { count, duration } from "../format";
import type { Run } from "../session";
import { field, go } from "../state";
import { ViewTable, viewQuestion } from "../table/DataTable";
import { kernelSourceLink } from "../table/links";
import { select } from "../timeline/selection";
import { CloseButton } from "../ui/CloseButton";
import { Empty, Loaded } from "../ui/Loaded";
import { Replay } from "./Replay";

interface Bin {
  from_ns: number;
  to_ns: number;
  dispatches: number;
  command_id: number | null;
}

function Bars({ bins }: { bins: Bin[] }) {
  const peak = Math.max(...bins.map((bin) => bin.dispatches));
  const marks = [bins[0]?.from_ns, bins[bins.length >> 1]?.from_ns, bins.at(-1)?.to_ns];
  // A GPU's times often agree to three digits, and then only their differences tell bins apart.
  const least = marks[0] ?? 0;
  const isNarrow = (marks[2] ?? 0) < least * 1.1;
  const edge = (ns: number) =>
    isNarrow && ns > least ? `${duration(least)} + ${duration(ns - least)}` : duration(ns);
  return (
    <>
      <div class="bars">
        {bins.map(({ from_ns, to_ns, dispatches, command_id }) => {
          const text = `${count(dispatches)} from ${edge(from_ns)} to ${edge(to_ns)}`;
          return (
            <button
              key={from_ns}
              type="button"
              disabled={!dispatches}
              aria-label={text}
              data-tip={`${text}\nClick to see the first`}
              onClick={() => select(`commands:${command_id}`)}
            >
              {dispatches > 0 && <span style={{ height: `${(100 * dispatches) / peak}%` }} />}
            </button>
          );
        })}
      </div>
      <div class="heading dim">
        {marks.map((mark, index) => (
          <span key={index}>{edge(mark ?? 0)}</span>
        ))}
      </div>
    </>
  );
}

function Histogram({ kernel, row, replay }: { kernel: string; row?: Row; replay: () => void }) {
  const answer = useTable<Bin>(viewQuestion("durations", { name: exactly(kernel) }));
  return (
    <figure class="histogram">
      <figcaption class="heading">
        <span class="wide">
          <b>{kernel}</b>{" "}
          <span class="dim">dispatches of every shape, by duration on a logarithmic scale</span>
        </span>
        {row && (
          <button type="button" class="plain" onClick={() => analyzeRecorded(row)}>
            Analyze
          </button>
        )}
        {row && (
          <button
            type="button"
            class="plain"
            data-tip="Runs its snapshot on this machine's device, to try other source, options and sizes"
            onClick={replay}
          >
            Replay
          </button>
        )}
        {row?.command_id && (
          <button type="button" class="plain" onClick={() => select(`commands:${row.command_id}`)}>
            Show the longest
          </button>
        )}
        <CloseButton
          label="Close the histogram"
          onClick={() => go({ kernel: null, search: null })}
        />
      </figcaption>
      <Loaded answer={answer}>
        {({ rows }) => (rows.length ? <Bars bins={rows} /> : <Empty what="No timed dispatches" />)}
      </Loaded>
    </figure>
  );
}

export function Kernels({ run }: { run: Run }) {
  const kernel = field("kernel");
  // One name may have several rows, by launch shape and build. After a reload the first stands in.
  const [clicked, setClicked] = useState<Row>();
  const first = useTable(
    kernel ? viewQuestion("kernels", { name: exactly(kernel), limit: 1 }) : null,
  );
  const chosen = clicked?.name === kernel ? clicked : first.value?.rows[0];
  // Not in the address, so that opening a link never runs a capture's code.
  const [replayed, setReplayed] = useState<{ row: Row; capture: string }>();
  if (replayed?.row.name === kernel && replayed?.capture === field("capture"))
    return <Replay kernel={replayed.row} close={() => setReplayed(undefined)} />;
  const replay = () => setReplayed(chosen && { row: chosen, capture: field("capture") });
  const link = (row: Row) => ({
    isCurrent: row.name === kernel,
    follow: () => {
      setClicked(row);
      go({ kernel: row.name, search: row.name });
    },
  });
  return (
    <>
      <ViewTable
        view="kernels"
        link={link}
        shortcut={run.has_line_counts ? { title: "Source", link: kernelSourceLink } : undefined}
      />
      {kernel && <Histogram kernel={kernel} row={chosen} replay={replay} />}
    </>
  );
}
