import { title } from "../format";
import { useSession } from "../session";
import { FRESH_TABLE, field, go } from "../state";
import { ViewTable } from "../table/DataTable";

/** Every view that the server has, so a new one appears with no code here. */
export function Tables() {
  const { views } = useSession();
  const current = field("table") || views[0]?.name;
  return (
    <div class="beside">
      <nav class="list" aria-label="Tables">
        {views.map(({ name, summary }) => (
          <button
            key={name}
            type="button"
            aria-current={name === current}
            data-tip={summary}
            onClick={() => go({ ...FRESH_TABLE, table: name })}
          >
            {title(name)}
          </button>
        ))}
      </nav>
      {current && <ViewTable view={current} />}
    </div>
  );
}
