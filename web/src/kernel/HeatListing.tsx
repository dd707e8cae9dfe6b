// A kernel's source, with each line's counters, its heat by one of them, and its findings.

import { Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Column, Row } from "../api";
import { cellText, columnTitle, title } from "../format";
import { adjust, field } from "../state";
import { Prose } from "../ui/Loaded";
import { Code } from "../ui/words";
import type { LineFinding } from "./findings";

/** Of these, a high value is good, so the heat comes from what the line loses. */
const LOSSES: Record<string, string> = {
  coalescing_percent: "wasted_bytes",
  lane_utilization_percent: "idle_lanes",
};

const SHORT_TITLES: Record<string, string> = {
  instruction_percent: "Instructions",
  global_read_bytes: "Read",
  global_write_bytes: "Written",
  coalescing_percent: "Coalescing",
  lane_utilization_percent: "Lanes",
};

function Finding({ finding, span }: { finding: LineFinding; span: number }) {
  return (
    <tr class="line-finding">
      {span > 0 && <td colSpan={span} />}
      <td class="number" />
      <td>
        <div data-severity={finding.severity}>
          <span class="badge" data-severity={finding.severity}>
            {title(finding.rule)}
          </span>{" "}
          <Prose text={finding.message} mayNameKernel />
          <p class="dim">{finding.remedy}</p>
        </div>
      </td>
    </tr>
  );
}

interface HeatListingProps {
  rows: Row[];
  columns: Column[];
  heat?: Column;
  findings: LineFinding[];
}

export function HeatListing({ rows, columns, heat, findings }: HeatListingProps) {
  const table = useRef<HTMLTableElement>(null);
  const heats = rows.map((row) => Number(heat ? row[LOSSES[heat.name] ?? heat.name] : 0));
  const peak = Math.max(...heats, Number.MIN_VALUE);
  const places = rows.map(({ file, line }) => `${file}:${line}`);
  const found = places.map((place) =>
    findings.filter(({ file, line }) => `${file}:${line}` === place),
  );
  const focus = [
    places.indexOf(field("place")),
    heats.indexOf(peak),
    found.findIndex(({ length }) => length),
  ].find((index) => index >= 0);
  useEffect(() => {
    const row = table.current?.querySelector<HTMLElement>(`[data-index="${focus}"]`);
    const scroller = table.current?.parentElement;
    if (!row || !scroller) return;
    const top = row.offsetTop - scroller.scrollTop;
    if (top < 30 || top > scroller.clientHeight - 70)
      scroller.scrollTop = row.offsetTop - scroller.clientHeight / 3;
  }, [focus]);
  return (
    <table class="grid listing kernel-listing" ref={table} aria-label="Kernel source">
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.name} data-tip={`${column.help}\nClick to colour the lines by it`}>
              <button
                type="button"
                aria-pressed={column === heat}
                onClick={() => adjust({ metric: column.name })}
              >
                {SHORT_TITLES[column.name] ?? columnTitle(column)}
              </button>
            </th>
          ))}
          <th />
          <th class="text">{rows[0]?.file}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => {
          const before = rows[index - 1];
          const follows = before?.file === row.file && Number(before?.line) + 1 === row.line;
          return (
            <Fragment key={index}>
              {before && !follows && (
                <tr class="subheading">
                  <td colSpan={columns.length + 1} />
                  <td class="code">
                    {row.file === before.file ? "…" : (row.file ?? "On no line")}
                  </td>
                </tr>
              )}
              <tr
                class="linked"
                data-index={index}
                aria-current={places[index] === field("place")}
                onClick={() => adjust({ place: places[index] })}
                style={{ "--warmth": `${45 * Math.sqrt((heats[index] ?? 0) / peak)}%` }}
              >
                {columns.map((column) => (
                  <td key={column.name} class={column === heat ? "heat" : "dim"}>
                    {row[column.name] === null ? "" : cellText(column.type, row[column.name])}
                  </td>
                ))}
                <td class="dim number">{row.line}</td>
                <td class="code">
                  <Code text={`${row.text ?? ""}`} />
                </td>
              </tr>
              {found[index]?.map((finding) => (
                <Finding key={finding.message} finding={finding} span={columns.length} />
              ))}
            </Fragment>
          );
        })}
      </tbody>
    </table>
  );
}
