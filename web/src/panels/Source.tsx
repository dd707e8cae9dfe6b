// One function's source beside its machine code. Choosing a line marks it on both sides.

import { ask, useLoad, useTable } from "../api";
import { EventPicker } from "../cpu/controls";
import { type Line, Listing } from "../cpu/Listing";
import { percent } from "../format";
import { adjust, field, openSource } from "../state";
import { viewQuestion } from "../table/DataTable";
import { Empty, Loaded, Notes } from "../ui/Loaded";

const LINE_LIMIT = 5000;

interface Place {
  file: string | null;
  line: number | null;
  text: string | null;
}

interface SourceRow extends Place {
  self_percent?: number;
  total_percent?: number;
}

interface InstructionRow extends Place {
  percent: number | null;
  address: string | null;
}

function placeText({ file, line }: Place): string {
  return `${file?.split("/").at(-1)}:${line}`;
}

function lineOf(place: Place, mark: string, percents: Line["percents"]): Line {
  const chosen = placeText(place);
  const isCurrent = field("place") === chosen;
  const choose = place.line ? () => adjust({ place: chosen }) : undefined;
  return { mark, text: place.text ?? "", percents, isCurrent, choose };
}

function sourceLines(rows: SourceRow[]): Line[] {
  return rows.flatMap((row, index) => {
    const before = rows[index - 1];
    const line = lineOf(row, `${row.line ?? "?"}`, [row.self_percent, row.total_percent]);
    const isSameFile = before?.file === row.file;
    if (isSameFile && ((before.line ?? 0) + 1 === row.line || row.text === null)) return [line];
    return [
      {
        mark: "",
        text: isSameFile ? "…" : (row.file ?? "No line information"),
        percents: [],
        isCurrent: false,
      },
      line,
    ];
  });
}

/** A call's line may have no samples near it, so the lines around it are asked for as well. */
function useSource(name: string) {
  const question = viewQuestion("source", { name, limit: LINE_LIMIT });
  const [file, line] = field("excerpt").split(":");
  return useLoad(JSON.stringify([question, file, line]), async () => {
    const sampled = await ask<SourceRow>(question);
    if (!line) return sampled;
    const excerpt = await ask<SourceRow>({ path: "excerpt", parameters: { file, line } });
    const byPlace = new Map(
      [...excerpt.rows, ...sampled.rows].map((row) => [`${row.file}:${row.line}`, row]),
    );
    const rows = [...byPlace.values()].sort(
      (first, second) =>
        `${first.file}`.localeCompare(`${second.file}`) || (first.line ?? 0) - (second.line ?? 0),
    );
    return { ...sampled, rows, notes: sampled.rows.length ? sampled.notes : excerpt.notes };
  });
}

function Sides({ name }: { name: string }) {
  const source = useSource(name);
  const code = useTable<InstructionRow>(viewQuestion("disassembly", { name, limit: LINE_LIMIT }));
  const isCut = [source, code].some(({ value }) => value && (value.total ?? Infinity) > LINE_LIMIT);
  const cutNotes = isCut
    ? [`only the first ${LINE_LIMIT} lines are here; Tables has the rest`]
    : [];
  return (
    <>
      <Notes notes={[...(source.value?.notes ?? []), ...cutNotes]} />
      <div class="beside sides">
        <div class="scroller">
          <Loaded answer={source}>
            {({ rows }) =>
              rows.length ? (
                <Listing
                  name="Source"
                  isSource
                  lines={sourceLines(rows)}
                  shares={[
                    ["Self", "Share of all samples on this line"],
                    ["Total", "With all that the line calls"],
                  ]}
                />
              ) : (
                <Empty
                  what="No source"
                  hint="Build it with `-g`, and record where its source files are."
                />
              )
            }
          </Loaded>
        </div>
        <div class="scroller">
          <Loaded answer={code}>
            {({ rows }) =>
              rows.length ? (
                <Listing
                  name="Disassembly"
                  lines={rows.map((row) =>
                    lineOf({ ...row, text: row.text?.trim() ?? "" }, row.address ?? "", [
                      row.percent,
                    ]),
                  )}
                  shares={[
                    [
                      "Self",
                      "Share of all samples; a timer's land just after the slow instruction",
                    ],
                  ]}
                />
              ) : (
                <Empty
                  what="No disassembly"
                  hint="A capture keeps the x86-64 code of the functions that samples fell in."
                />
              )
            }
          </Loaded>
        </div>
      </div>
    </>
  );
}

interface Sampled {
  function: string;
  file: string | null;
  self_percent: number;
}

const NOTABLE_PERCENT = 5;

export function Source() {
  const hottest = useTable<Sampled>(viewQuestion("functions", { limit: 50 }));
  const rows = hottest.value?.rows ?? [];
  const shares = new Map([...rows].reverse().map((row) => [row.function, row.self_percent]));
  const names = rows.map((row) => row.function);
  const withSource = rows.find((row) => row.file && row.self_percent >= NOTABLE_PERCENT);
  const name = field("function") || withSource?.function || names[0];
  return (
    <>
      <div class="toolbar">
        <select
          aria-label="Function"
          value={name}
          onChange={({ currentTarget }) => openSource(currentTarget.value)}
        >
          {[...new Set([...names, name])].map((other) => (
            <option key={other} value={other}>
              {other}
              {other && shares.has(other) && ` (${percent(shares.get(other) ?? 0)})`}
            </option>
          ))}
        </select>
        <EventPicker />
        <span class="caption">Click a line to find it on the other side</span>
      </div>
      <Loaded answer={hottest}>
        {() => (name ? <Sides key={name} name={name} /> : <Empty what="No samples here" />)}
      </Loaded>
    </>
  );
}
