// A table that the server sorts, searches and pages, so the browser holds one page of it.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Question, type Refusal, type Row, saveCsv, type Table, useTable } from "../api";
import { count, counted } from "../format";
import { useSession } from "../session";
import { adjust, chosenRange, field, filter, go } from "../state";
import { Empty, Loaded, Notes, Problem } from "../ui/Loaded";
import { PAGE_ROWS, useFollowedSelection } from "./following";
import { Grid, type Shortcut, type Sorting } from "./Grid";
import type { Link } from "./links";

interface DataTableProps {
  name: string;
  question: Question;
  caption?: string;
  /** What to say where there are no rows. */
  empty?: string;
  controls?: ComponentChildren;
  link?: (row: Row) => Link | null;
  shortcut?: Shortcut;
}

function currentSorting(): Sorting {
  const sort = field("sort");
  return {
    column: sort.replace(/^-/, ""),
    isDescending: sort.startsWith("-"),
    choose: ({ name, type }) => {
      const cycle = type === "text" || type === "time" ? [name, `-${name}`] : [`-${name}`, name];
      go({ sort: cycle[cycle.indexOf(sort) + 1] ?? null, page: null });
    },
  };
}

function Pager({ page, table: { rows, total } }: { page: number; table: Table }) {
  const end = page * PAGE_ROWS + rows.length;
  if (!page && end === total) return <span class="dim">{counted(end, "row")}</span>;
  return (
    <>
      <span class="dim">
        {count(page * PAGE_ROWS + 1)}–{count(end)} of {total === null ? "more" : count(total)}
      </span>
      <button
        type="button"
        class="icon"
        aria-label="Previous page"
        disabled={!page}
        onClick={() => go({ page: page - 1 })}
      >
        ‹
      </button>
      <button
        type="button"
        class="icon"
        aria-label="Next page"
        disabled={end >= (total ?? Infinity)}
        onClick={() => go({ page: page + 1 })}
      >
        ›
      </button>
    </>
  );
}

export function NoRows({ what = "No rows" }: { what?: string }) {
  const isNarrowed = chosenRange.value || field("threads") || field("find");
  const hint = isNarrowed ? "Nothing passes the chosen range, threads and filter." : undefined;
  return <Empty what={what} hint={hint} />;
}

export function DataTable({
  name,
  question,
  caption,
  empty,
  controls,
  link,
  shortcut,
}: DataTableProps) {
  const isWide = field("wide") !== "";
  const [saveRefusal, setSaveRefusal] = useState<Refusal>();
  const page = Number(field("page")) || 0;
  const parameters = {
    ...question.parameters,
    sort: field("sort") || question.parameters?.sort,
    find: field("find"),
  };
  const paging = { offset: page * PAGE_ROWS, limit: PAGE_ROWS };
  const answer = useTable({ ...question, parameters: { ...parameters, ...paging } });
  const save = () =>
    saveCsv({ ...question, parameters }, name).then(
      () => setSaveRefusal(undefined),
      setSaveRefusal,
    );
  return (
    <div class="stack">
      <div class="toolbar">
        <input
          type="search"
          placeholder="Filter rows"
          aria-label="Filter rows"
          value={field("find")}
          onInput={(event) => adjust({ find: event.currentTarget.value, page: null })}
        />
        {controls}
        <span class="caption" data-tip={caption}>
          {caption}
        </span>
        {answer.value && <Pager page={page} table={answer.value} />}
        {answer.value?.columns.some((column) => column.is_detail) && (
          <button
            type="button"
            class="plain"
            aria-pressed={isWide}
            onClick={() => go({ wide: isWide ? null : 1 })}
          >
            All columns
          </button>
        )}
        <button type="button" class="plain" onClick={save}>
          Save CSV
        </button>
      </div>
      {saveRefusal && <Problem refusal={saveRefusal} />}
      <Loaded answer={answer}>
        {(table) => (
          <div class="scroller" key={page}>
            <Notes notes={table.notes} />
            {table.rows.length ? (
              <Grid
                table={table}
                shows={(column) => isWide || !column.is_detail}
                sorting={currentSorting()}
                link={link}
                shortcut={shortcut}
              />
            ) : (
              <NoRows what={empty} />
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

/** The question that runs a view under the chosen range and threads. */
export function viewQuestion(view: string, parameters: Question["parameters"] = {}): Question {
  return { path: "view", parameters: { view, ...filter.value, ...parameters } };
}

export function ViewTable({ view, ...rest }: { view: string } & Partial<DataTableProps>) {
  useFollowedSelection(view);
  const summary = useSession().views.find(({ name }) => name === view)?.summary;
  return (
    <DataTable key={view} name={view} question={viewQuestion(view)} caption={summary} {...rest} />
  );
}
