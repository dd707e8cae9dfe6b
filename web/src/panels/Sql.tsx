import { useLayoutEffect, useState } from "preact/hooks";
import { useSession } from "../session";
import { chosenRange, FRESH_TABLE, field, filter, go } from "../state";
import { DataTable } from "../table/DataTable";
import { ViewList } from "../table/ViewList";
import { Empty } from "../ui/Loaded";

const EXAMPLE = `SELECT name, count(*) AS calls, sum(end_ns - start_ns) AS total_ns
FROM calls GROUP BY name ORDER BY total_ns DESC`;

function scope(): string {
  const narrowed = [chosenRange.value && "range", field("threads") && "threads"].filter(Boolean);
  if (!narrowed.length) return "Over the whole capture";
  return `Within the chosen ${narrowed.join(" and ")}. Tables such as whole.calls have it all.`;
}

export function Sql() {
  const { views } = useSession();
  const asked = field("sql");
  const [draft, setDraft] = useState(EXAMPLE);
  // Not after the paint, when it could undo what has been typed since.
  useLayoutEffect(() => setDraft(asked || EXAMPLE), [asked]);
  const run = (sql: string) => go({ ...FRESH_TABLE, sql });
  // This panel has no picker for the event, so it would narrow the samples unseen.
  const parameters = { ...filter.value, event: null };
  return (
    <div class="beside">
      <ViewList
        views={views}
        describe={(view) => ({
          text: view.table_name,
          tip: `${view.summary}\n${view.column_names}`,
        })}
        choose={({ table_name }) => run(`SELECT * FROM ${table_name}`)}
      />
      <div class="stack">
        <div class="query">
          <textarea
            aria-label="SQL"
            rows={3}
            spellcheck={false}
            value={draft}
            onInput={(event) => setDraft(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run(draft);
            }}
          />
          <button type="button" class="plain primary" onClick={() => run(draft)}>
            Run
          </button>
        </div>
        {asked ? (
          <DataTable
            name="query"
            question={{ path: "sql", parameters, body: asked }}
            caption={scope()}
          />
        ) : (
          <Empty what="Ask in SQL" hint="SQLite's dialect, read-only. Ctrl + Enter runs it." />
        )}
      </div>
    </div>
  );
}
