// A column for each rank, so that an uneven one stands out among hundreds, above the two tables.
import { useState } from "preact/hooks";
import { useTable } from "../api";
import { duration } from "../format";
import { FRESH_TABLE, field, go } from "../state";
import { ViewTable, viewQuestion } from "../table/DataTable";
import { Loaded } from "../ui/Loaded";

interface Rank {
  rank: number;
  host: string | null;
  kernel_ns: number | null;
  cpu_ns: number | null;
  mpi_ns: number | null;
  duration_ns: number;
}

const MEASURES = [
  { column: "kernel_ns", title: "Kernels" },
  { column: "cpu_ns", title: "CPU outside MPI" },
  { column: "mpi_ns", title: "CPU inside MPI" },
  { column: "duration_ns", title: "Duration" },
] as const;

const CHARTED_RANK_LIMIT = 1000;
const MOST_LABELS = 32;

function Chart({ ranks }: { ranks: Rank[] }) {
  const offered = MEASURES.filter(({ column }) => ranks.some((rank) => rank[column]));
  const [chosen, choose] = useState("");
  const { column } =
    offered.find((measure) => measure.column === chosen) ?? offered[0] ?? MEASURES[3];
  const most = Math.max(1, ...ranks.map((rank) => rank[column] ?? 0));
  const labelStep = Math.ceil(ranks.length / MOST_LABELS);
  const table = field("table") === "ranks" ? "ranks" : "imbalance";
  return (
    <div class="rank-chart">
      <div class="rank-controls">
        {offered.map((measure) => (
          <button
            key={measure.column}
            type="button"
            class="plain"
            aria-pressed={measure.column === column}
            onClick={() => choose(measure.column)}
          >
            {measure.title}
          </button>
        ))}
        <span class="dim">By rank; the tallest is {duration(most)}</span>
        <button
          type="button"
          class="link"
          onClick={() => go({ ...FRESH_TABLE, table: table === "ranks" ? null : "ranks" })}
        >
          {table === "ranks" ? "List what is uneven" : "List the ranks"}
        </button>
      </div>
      <div class="rank-bars">
        {ranks.map((rank, index) => {
          const time = rank[column];
          const tip = `Rank ${rank.rank} on ${rank.host ?? "an unknown host"}: ${time === null ? "not measured" : duration(time)}`;
          return (
            <div key={rank.rank} role="img" aria-label={tip} data-tip={tip}>
              {time !== null && <span style={{ height: `${(100 * time) / most}%` }} />}
              {index % labelStep === 0 && <small>{rank.rank}</small>}
            </div>
          );
        })}
      </div>
    </div>
  );
}

export function Ranks() {
  return (
    <div class="stack">
      <Loaded answer={useTable<Rank>(viewQuestion("ranks", { limit: CHARTED_RANK_LIMIT }))}>
        {({ rows }) => <Chart ranks={rows} />}
      </Loaded>
      <ViewTable view={field("table") === "ranks" ? "ranks" : "imbalance"} />
    </div>
  );
}
