// What a kernel does on each of its lines, and what is wrong there.
import { exactly, type Table, useTable } from "../api";
import { columnTitle } from "../format";
import { useLineFindings } from "../kernel/findings";
import { HeatListing } from "../kernel/HeatListing";
import type { Run } from "../session";
import { adjust, field, openKernelSource } from "../state";
import { viewQuestion } from "../table/DataTable";
import { Empty, Loaded, Notes } from "../ui/Loaded";

const LINE_LIMIT = 10000;
const NOT_METRICS = /^(variant|line|wasted_bytes|idle_lanes)$/;

function Lines({ kernel, table }: { kernel: string; table: Table }) {
  const findings = useLineFindings(kernel);
  const variants = [...new Set(table.rows.map((row) => `${row.variant}`))];
  const marked = table.rows.find(({ file, line }) => `${file}:${line}` === field("place"));
  const variant = variants.find((other) => other === field("variant")) ?? marked?.variant;
  const rows = table.rows.filter((row) => `${row.variant}` === `${variant ?? variants[0]}`);
  const metrics = table.columns.filter(
    ({ name, type }) =>
      type !== "text" && !NOT_METRICS.test(name) && rows.some((row) => row[name] !== null),
  );
  const heat = metrics.find(({ name }) => name === field("metric")) ?? metrics[0];
  const cutNotes =
    table.rows.length === table.total ? [] : [`only the first ${LINE_LIMIT} lines are here`];
  return (
    <>
      <div class="toolbar kernel-controls">
        {variants.length > 1 && (
          <select
            aria-label="Variant"
            value={`${variant ?? variants[0]}`}
            onChange={({ currentTarget }) => adjust({ variant: currentTarget.value })}
          >
            {variants.map((other) => (
              <option key={other} value={other}>
                Variant {other}
              </option>
            ))}
          </select>
        )}
        {heat && (
          <select
            aria-label="Heat"
            value={heat.name}
            onChange={({ currentTarget }) => adjust({ metric: currentTarget.value })}
          >
            {metrics.map((column) => (
              <option key={column.name} value={column.name}>
                {columnTitle(column)}
              </option>
            ))}
          </select>
        )}
        <span class="caption">{heat && `${heat.help}. One dispatch, ${rows[0]?.source}.`}</span>
      </div>
      <div class="scroller kernel-lines">
        {rows.length ? (
          <HeatListing
            rows={rows}
            columns={metrics.filter((column) => !column.is_detail || column === heat)}
            heat={heat}
            findings={findings}
          />
        ) : (
          <Empty what={`No counters or findings for the lines of ${kernel}`} />
        )}
        <Notes notes={[...table.notes, ...cutNotes]} />
      </div>
    </>
  );
}

export function KernelSource({ run }: { run: Run }) {
  const listed = useTable<{ name?: string; kernel?: string }>(
    viewQuestion(run.has_line_counts ? "counters" : "faults", { limit: 1000 }),
  );
  const names = listed.value?.rows.map((row) => row.name ?? row.kernel ?? "") ?? [];
  const kernel = field("kernel") || names[0];
  const lines = useTable(
    kernel ? viewQuestion("kernel-lines", { name: exactly(kernel), limit: LINE_LIMIT }) : null,
  );
  if (!kernel) return <Loaded answer={listed}>{() => <Empty what="No kernels here" />}</Loaded>;
  return (
    <div class="kernel-source">
      <div class="toolbar">
        <select
          aria-label="Kernel"
          value={kernel}
          onChange={({ currentTarget }) => openKernelSource(currentTarget.value)}
        >
          {[...new Set([...names, kernel])].map((other) => (
            <option key={other}>{other}</option>
          ))}
        </select>
      </div>
      <Loaded answer={lines}>
        {(table) => <Lines kernel={`${table.rows[0]?.kernel ?? kernel}`} table={table} />}
      </Loaded>
    </div>
  );
}
