import { useTable } from "../api";
import { duration, title } from "../format";
import { field, openKernelSource } from "../state";
import { viewQuestion } from "../table/DataTable";
import { select } from "../timeline/selection";
import { Empty, Loaded, Notes, Prose } from "../ui/Loaded";

interface Finding {
  severity: string;
  rule: string;
  time_ns: number | null;
  site: string | null;
  call_id: number | null;
  kernel: string | null;
  file: string | null;
  line: number | null;
  message: string;
  remedy: string;
}

function Card({ finding }: { finding: Finding }) {
  const selected = `calls:${finding.call_id}`;
  const { kernel, file, line } = finding;
  return (
    <article class="card" aria-current={field("selected") === selected}>
      <div class="heading">
        <span class="badge" data-severity={finding.severity}>
          {finding.severity}
        </span>
        <h2>{title(finding.rule)}</h2>
        <span class="caption" data-tip="Estimated: the most that following this could save">
          {finding.time_ns !== null && `about ${duration(finding.time_ns)} at stake`}
        </span>
        {kernel && (
          <button
            type="button"
            class="link"
            onClick={() => openKernelSource(kernel, { place: `${file}:${line}` })}
          >
            Show the line
          </button>
        )}
        {finding.call_id && (
          <button type="button" class="link" onClick={() => select(selected)}>
            Show the call{finding.site && !kernel && ` in ${finding.site}`}
          </button>
        )}
      </div>
      <p>
        <Prose text={finding.message} mayNameKernel />
      </p>
      <p class="dim">
        <Prose text={finding.remedy} />
      </p>
    </article>
  );
}

export function Advice() {
  return (
    <Loaded answer={useTable<Finding>(viewQuestion("advice", { limit: 200 }))}>
      {({ rows, notes }) => (
        <div class="scroller">
          <Notes notes={notes} />
          <div class="cards advice">
            {rows.map((finding, index) => (
              <Card key={index} finding={finding} />
            ))}
          </div>
          {!rows.length && (
            <Empty what="No advice" hint="No rule found a fault or a waste in these calls." />
          )}
        </div>
      )}
    </Loaded>
  );
}
