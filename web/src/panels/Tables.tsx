import type { Row } from "../api";
import { title } from "../format";
import { useSession } from "../session";
import { FRESH_TABLE, field, go } from "../state";
import { ViewTable } from "../table/DataTable";
import type { Link } from "../table/links";

interface ChooserProps {
  only?: string[];
  links?: Record<string, (row: Row) => Link | null>;
}

export function ViewChooser({ only, links }: ChooserProps) {
  const all = useSession().views;
  const views = only?.flatMap((wanted) => all.filter(({ name }) => name === wanted)) ?? all;
  const current = (views.find(({ name }) => name === field("table")) ?? views[0])?.name;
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
      {current && <ViewTable view={current} link={links?.[current]} />}
    </div>
  );
}

/** Every view that the server has, so a new one appears with no code here. */
export function Tables() {
  return <ViewChooser />;
}
