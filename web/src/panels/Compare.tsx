// The open capture, as the run after a change, against another as the run before it. A capture can
// also be set against another range of itself.
import { useTable } from "../api";
import { FlameGraph } from "../cpu/FlameGraph";
import { time } from "../format";
import { type Run, useSession } from "../session";
import {
  chosenRange,
  chosenThreads,
  FRESH_TABLE,
  field,
  filter,
  go,
  openCapture,
  parseRange,
  type Range,
} from "../state";
import { DataTable } from "../table/DataTable";
import { Strip } from "../timeline/Strip";
import { useSize } from "../ui/canvas";
import { Empty } from "../ui/Loaded";

function extent(range: Range | null): string {
  if (!range) return "whole";
  const step = (range.to - range.from) / 100;
  return `${time(range.from, step, range.to)} to ${time(range.to, step, range.to)}`;
}

/** The run before in miniature, since its phases need not fall where those of the other do. */
function BeforeStrip({ capture, range }: { capture: string; range: Range | null }) {
  const { ref, width } = useSize<HTMLDivElement>();
  const end = useTable<Run>({ path: "run", parameters: { capture } }).value?.rows[0]?.end_ns;
  return (
    <div class="before-strip" ref={ref} data-tip="The run before. Drag to choose its range.">
      {end && (
        <Strip
          label="Activity over the run before"
          capture={capture}
          whole={{ from: 0, to: end }}
          width={width}
          field="before"
          range={range}
        />
      )}
    </div>
  );
}

export function Compare({ run }: { run: Run }) {
  const { captures } = useSession();
  const after = field("capture");
  const against =
    field("against") || `${captures.find(({ id }) => `${id}` !== after)?.id ?? after}`;
  const showsFlames = field("comparing") === "flame";
  const own = parseRange(field("before"));
  const range = own ?? chosenRange.value;
  const parameters = { ...filter.value, against, before_from: own?.from, before_to: own?.to };
  const ranges = range
    ? `Before: ${extent(range)}. After: ${extent(chosenRange.value)}.`
    : "Both runs whole.";
  const scope = `${ranges}${chosenThreads.value.length ? " The chosen threads, matched by name and order." : ""}`;
  const swap = () =>
    openCapture(Number(against), {
      against: after,
      panel: "compare",
      comparing: field("comparing"),
      range: field("before") || field("range"),
      before: own && (field("range") || `0-${run.end_ns}`),
      threads: against === after ? field("threads") : null,
    });
  return (
    <>
      <div class="toolbar sides-compared">
        <label>
          <span class="dim">Before </span>
          <select
            value={against}
            onChange={({ currentTarget }) =>
              go({ against: currentTarget.value, before: null, page: null })
            }
          >
            {captures.map(({ id, path }) => (
              <option key={id} value={id}>
                {`${id}` === after ? "This capture" : path}
              </option>
            ))}
          </select>
        </label>
        <BeforeStrip key={against} capture={against} range={range} />
        <button type="button" class="plain" onClick={swap}>
          Swap
        </button>
        {run.has_samples > 0 && (
          <button
            type="button"
            class="plain"
            aria-pressed={showsFlames}
            onClick={() => go({ ...FRESH_TABLE, comparing: showsFlames ? null : "flame" })}
          >
            As a flame graph
          </button>
        )}
      </div>
      {against === after && !own ? (
        <Empty
          what="Choose what to compare with"
          hint="Drag a range on each strip to compare two parts of this run, or open two runs: `hetscope view after.hets before.hets`"
        />
      ) : showsFlames ? (
        <FlameGraph
          parameters={parameters}
          caption={`${scope} Red grew and blue shrank; swap to see what is gone.`}
        />
      ) : (
        <DataTable name="diff" question={{ path: "diff", parameters }} caption={scope} />
      )}
    </>
  );
}
