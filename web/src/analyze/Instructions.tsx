// The ISA or the IL, in the colours of the source lines, with the register pressure beside it.
import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Table } from "../api";
import { count } from "../format";
import { Empty, Loaded, Notes } from "../ui/Loaded";
import { type Subject, useSubjectRows } from "./analysis";
import { chosenLine, DRAFT_NAME, hoveredLine, tintOf } from "./draft";

const ROW_LIMIT = 4000;

interface Instruction {
  file: string | null;
  line: number | null;
  unit: string | null;
  cycles: number | null;
  live_vgprs: number | null;
  label: string | null;
  text: string;
}

function Rows({ table: { rows, columns }, target }: { table: Table<Instruction>; target: string }) {
  const body = useRef<HTMLTableSectionElement>(null);
  const rowsOf = (line?: number | null) => [
    ...(body.current?.querySelectorAll(`[data-line="${line}"]`) ?? []),
  ];
  // Straight on the elements: rendering thousands of rows again would make the pointer lag.
  useSignalEffect(() => {
    const marked = rowsOf(hoveredLine.value);
    for (const row of marked) row.classList.add("hovered");
    return () => {
      for (const row of marked) row.classList.remove("hovered");
    };
  });
  useSignalEffect(() => {
    if (chosenLine.value?.by === "editor")
      rowsOf(chosenLine.value.line)[0]?.scrollIntoView({ block: "center" });
  });
  const peak = Math.max(0, ...rows.map((row) => row.live_vgprs ?? 0));
  const hasCosts = rows.some((row) => row.cycles);
  const help = (name: string) => columns.find((column) => column.name === name)?.help;
  return (
    <table class="grid listing" aria-label={`Instructions for ${target}`}>
      <thead>
        <tr>
          <th data-tip={help("line")}>Line</th>
          {peak > 0 && <th data-tip={help("live_vgprs")}>VGPRs</th>}
          {hasCosts && <th data-tip={help("cycles")}>Cycles</th>}
          <th class="text">Instruction</th>
        </tr>
      </thead>
      <tbody
        ref={body}
        onPointerLeave={() => {
          hoveredLine.value = null;
        }}
      >
        {rows.flatMap((row, index) => {
          const line = row.file?.endsWith(DRAFT_NAME) ? row.line : null;
          return [
            row.label && (
              <tr key={`label ${index}`} class="subheading">
                <td class="code" colSpan={4}>
                  {row.label}:
                </td>
              </tr>
            ),
            <tr
              key={index}
              class={line ? "tinted" : ""}
              data-line={line}
              style={{ "--tint": tintOf(line ?? 0) }}
              onPointerEnter={() => {
                hoveredLine.value = line;
              }}
              onClick={() => {
                chosenLine.value = line ? { line, by: "results" } : null;
              }}
            >
              <td class="dim">{line}</td>
              {peak > 0 && (
                <td class="percent">
                  <span style={{ "--share": `${(100 * (row.live_vgprs ?? 0)) / peak}%` }}>
                    {row.live_vgprs}
                  </span>
                </td>
              )}
              {hasCosts && (
                <td class="dim" data-tip={row.unit}>
                  {row.cycles}
                </td>
              )}
              <td class="code">{row.text}</td>
            </tr>,
          ];
        })}
      </tbody>
    </table>
  );
}

export function Instructions({ view, subject }: { view: string; subject: Subject }) {
  return (
    <div class="scroller">
      <Loaded answer={useSubjectRows<Instruction>(view, subject, ROW_LIMIT)}>
        {(table) => (
          <>
            {table.total !== table.rows.length && (
              <Notes
                notes={[
                  `only the first ${count(ROW_LIMIT)} instructions are here; \`hetscope analyze --show ${view}\` prints all`,
                ]}
              />
            )}
            {table.rows.length ? (
              <Rows table={table} target={subject.target} />
            ) : (
              <Empty what={`No instructions for ${subject.target}`} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
