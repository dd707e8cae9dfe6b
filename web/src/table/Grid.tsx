// Draws any table from its columns' declarations.
import { useEffect, useRef } from "preact/hooks";
import type { Cell, Column, Row, Table } from "../api";
import { cellText, columnTitle, valueText } from "../format";
import { type Link, linkOf } from "./links";

export interface Sorting {
  column: string;
  isDescending: boolean;
  choose: (column: Column) => void;
}

/** A second place that each row leads to, offered after its first cell. */
export interface Shortcut {
  title: string;
  link: (row: Row) => Link;
}

interface GridProps {
  table: Table;
  shows: (column: Column) => boolean;
  sorting?: Sorting;
  link?: (row: Row, columns: Column[]) => Link | null;
  shortcut?: Shortcut;
}

const LONG_TEXT = 24;

function Heading({ column, sorting }: { column: Column; sorting?: Sorting }) {
  const order = sorting?.isDescending ? "descending" : "ascending";
  return (
    <th
      class={column.type}
      aria-sort={sorting?.column === column.name ? order : undefined}
      data-tip={column.help}
    >
      {sorting ? (
        <button type="button" onClick={() => sorting.choose(column)}>
          {columnTitle(column)}
        </button>
      ) : (
        columnTitle(column)
      )}
    </th>
  );
}

export function Share({ percent }: { percent: number }) {
  return (
    <td class="percent">
      <span style={{ "--share": `${Math.max(0, Math.min(100, percent))}%` }}>
        {cellText("percent", percent)}
      </span>
    </td>
  );
}

/** Why a figure is unavailable: `occupancy_reason` for `occupancy_percent`, or the row's reason. */
function reasonFor({ name }: Column, row: Row): Cell | undefined {
  return row[`${name.split("_")[0]}_reason`] ?? row.reason;
}

function Value({ column, row }: { column: Column; row: Row }) {
  const cell = row[column.name] ?? null;
  const text = valueText(column, cell);
  if (cell === null)
    return (
      <td class={`${column.type} dim`} data-tip={reasonFor(column, row)}>
        {text}
      </td>
    );
  if (column.type === "percent" && typeof cell === "number") {
    const isShare = !/^(change|noise)/.test(column.name);
    if (isShare) return <Share percent={cell} />;
    return <td>{cell > 0 && column.name.startsWith("change") ? `+${text}` : text}</td>;
  }
  if (column.name === "verdict" || column.name === "severity")
    return (
      <td class="text" data-verdict={text}>
        {text}
      </td>
    );
  if (text.includes("\n"))
    return (
      <td class="text">
        <pre>{text}</pre>
      </td>
    );
  const isLong = text.length > LONG_TEXT;
  return (
    <td class={column.type} data-tip={isLong ? text.slice(0, 2000) : undefined}>
      {text}
    </td>
  );
}

function ShortcutCell({ shortcut, row }: { shortcut: Shortcut; row: Row }) {
  const follow = (event: Event) => {
    event.stopPropagation();
    shortcut.link(row).follow();
  };
  return (
    <td class="shortcut">
      <button type="button" class="link" onClick={follow}>
        {shortcut.title}
      </button>
    </td>
  );
}

export function moveFocus(event: KeyboardEvent, row: HTMLElement) {
  const steps = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling };
  const next = steps[event.key as keyof typeof steps];
  if (event.key === "Enter") row.click();
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

export function Grid({ table, shows, sorting, link = linkOf, shortcut }: GridProps) {
  const shown = table.columns.filter(
    (column) =>
      shows(column) && (!column.is_optional || table.rows.some((row) => row[column.name] !== null)),
  );
  const body = useRef<HTMLTableSectionElement>(null);
  const targets = table.rows.map((row) => link(row, table.columns));
  const current = targets.findIndex((target) => target?.isCurrent);
  useEffect(() => {
    const row = body.current?.rows[current];
    const scroller = row?.closest(".scroller");
    if (!row || !scroller) return;
    const top = row.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    if (top < 0 || top > scroller.clientHeight - row.clientHeight)
      scroller.scrollTop += top - scroller.clientHeight / 2;
  }, [current]);
  return (
    <table class={`grid ${shown.at(-1)?.type === "text" ? "ends-in-text" : ""}`}>
      <thead>
        <tr>
          {shown.map((column, index) => [
            <Heading key={column.name} column={column} sorting={sorting} />,
            shortcut && !index && <th key="shortcut" class="shortcut" />,
          ])}
          <th class="filler" />
        </tr>
      </thead>
      <tbody ref={body}>
        {table.rows.map((row, position) => {
          const target = targets[position];
          return (
            <tr
              key={position}
              class={target ? "linked" : ""}
              tabIndex={position ? -1 : 0}
              aria-current={target?.isCurrent}
              onClick={target?.follow}
              onKeyDown={(event) => moveFocus(event, event.currentTarget)}
            >
              {shown.map((column, index) => [
                <Value key={column.name} column={column} row={row} />,
                shortcut && !index && <ShortcutCell key="shortcut" shortcut={shortcut} row={row} />,
              ])}
              <td class="filler" />
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
