import type { Row } from "../api";
import { title } from "../format";
import { useSession } from "../session";
import { FRESH_TABLE, field, go } from "../state";
import { ViewTable } from "../table/DataTable";
import type { Link } from "../table/links";
import { ViewList } from "../table/ViewList";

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
      <ViewList
        views={views}
        current={current}
        describe={({ name, summary }) => ({ text: title(name), tip: summary })}
        choose={({ name }) => go({ ...FRESH_TABLE, table: name })}
      />
      {current && <ViewTable view={current} link={links?.[current]} />}
    </div>
  );
}

/** Every view that the server has, so a new one appears with no code here. */
export function Tables() {
  return <ViewChooser />;
}
