import { type Row, useTable } from "../api";
import { EventPicker } from "../cpu/controls";
import { field, go, openSource } from "../state";
import { ViewTable, viewQuestion } from "../table/DataTable";
import { Grid } from "../table/Grid";
import { CloseButton } from "../ui/CloseButton";
import { Loaded } from "../ui/Loaded";

function choose(name: Row[string] | undefined) {
  return { isCurrent: name === field("function"), follow: () => go({ function: name }) };
}

function Edges({ end }: { end: "caller" | "callee" }) {
  const answer = useTable(viewQuestion(`${end}s`, { name: field("function"), limit: 100 }));
  return (
    <Loaded answer={answer}>
      {(table) =>
        table.rows.length ? (
          <Grid
            table={table}
            shows={({ name }) => name === "of_function_percent" || name === end}
            link={(row) => choose(row[end])}
          />
        ) : (
          <section class="dim">No {end} has samples.</section>
        )
      }
    </Loaded>
  );
}

export function Functions() {
  const name = field("function");
  return (
    <div class="beside">
      <ViewTable view="functions" link={(row) => choose(row.function)} controls={<EventPicker />} />
      {name && (
        <aside class="details" aria-label="Callers and callees">
          <div class="heading">
            <b class="wide" data-tip={name}>
              {name}
            </b>
            <button type="button" class="plain" onClick={() => openSource(name)}>
              Show source
            </button>
            <CloseButton label="Close the function" onClick={() => go({ function: null })} />
          </div>
          <Edges end="caller" />
          <Edges end="callee" />
        </aside>
      )}
    </div>
  );
}
