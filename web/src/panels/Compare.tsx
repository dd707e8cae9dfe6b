// The open capture, as the run after a change, against another as the run before it.
import { FlameGraph } from "../cpu/FlameGraph";
import { type Run, useSession } from "../session";
import { FRESH_TABLE, field, go, openCapture } from "../state";
import { DataTable } from "../table/DataTable";
import { Empty } from "../ui/Loaded";

/** A range or a thread of one run means nothing in the other. */
const WHOLE_RUNS = { from: null, to: null, tids: null };

export function Compare({ run }: { run: Run }) {
  const { captures } = useSession();
  const after = field("capture");
  const others = captures.filter(({ id }) => `${id}` !== after);
  const against = field("against") || others[0]?.id;
  const showsFlames = field("comparing") === "flame";
  if (against === undefined)
    return (
      <Empty
        what="Nothing to compare with"
        hint="Open two captures: `hetscope view after.hets before.hets`"
      />
    );
  return (
    <>
      <div class="toolbar">
        <label>
          <span class="dim">Before </span>
          <select
            value={against}
            onChange={({ currentTarget }) => go({ against: currentTarget.value })}
          >
            {others.map(({ id, path }) => (
              <option key={id} value={id}>
                {path}
              </option>
            ))}
          </select>
        </label>
        <span>
          <span class="dim">After </span>
          {captures[Number(after)]?.path}
        </span>
        <button
          type="button"
          class="plain"
          onClick={() =>
            openCapture(Number(against), {
              against: after,
              panel: "compare",
              comparing: field("comparing"),
            })
          }
        >
          Swap
        </button>
        <span class="caption" />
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
      {showsFlames ? (
        <FlameGraph
          parameters={{ ...WHOLE_RUNS, against }}
          caption="The run after: red grew and blue shrank. Swap to see what is gone."
        />
      ) : (
        <DataTable
          name="diff"
          question={{ path: "diff", parameters: { against } }}
          caption="Both runs whole"
        />
      )}
    </>
  );
}
