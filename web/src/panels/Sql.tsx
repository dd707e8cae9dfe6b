import { useEffect, useState } from "preact/hooks";
import { useSession } from "../session";
import { FRESH_TABLE, field, go } from "../state";
import { DataTable } from "../table/DataTable";
import { Empty } from "../ui/Loaded";

const EXAMPLE = `SELECT name, count(*) AS calls, sum(end_ns - start_ns) AS total_ns
FROM calls GROUP BY name ORDER BY total_ns DESC`;

export function Sql() {
  const { views } = useSession();
  const asked = field("sql");
  const [draft, setDraft] = useState(EXAMPLE);
  useEffect(() => setDraft(asked || EXAMPLE), [asked]);
  const run = (sql: string) => go({ ...FRESH_TABLE, sql });
  return (
    <div class="beside">
      <nav class="list" aria-label="Tables">
        {views.map(({ table_name, summary, column_names }) => (
          <button
            key={table_name}
            type="button"
            data-tip={`${summary}\n${column_names}`}
            onClick={() => run(`SELECT * FROM ${table_name}`)}
          >
            {table_name}
          </button>
        ))}
      </nav>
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
            question={{ path: "sql", body: asked }}
            caption="Over the whole capture, whatever range and threads are chosen"
          />
        ) : (
          <Empty what="Ask in SQL" hint="SQLite's dialect, read-only. Ctrl + Enter runs it." />
        )}
      </div>
    </div>
  );
}
