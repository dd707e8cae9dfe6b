// Where a row leads, told by the names of its columns, so that a new view links with no code here.
import type { Column, Row } from "../api";
import { field, go, openKernelSource, openSource } from "../state";
import { reveal, select } from "../timeline/selection";

export interface Link {
  isCurrent: boolean;
  follow: () => void;
}

function selecting(selected: string): Link {
  const isCurrent = field("selected") === selected;
  return { isCurrent, follow: () => select(selected) };
}

export function kernelSourceLink(row: Row): Link {
  const place = row.line ? `${row.file}:${row.line}` : null;
  const follow = () =>
    openKernelSource(`${row.kernel ?? row.name}`, {
      place,
      variant: row.line ? row.variant : null,
    });
  return { isCurrent: false, follow };
}

export function linkOf(row: Row, columns: Column[]): Link | null {
  if (row.kernel && row.line) return kernelSourceLink(row);
  // The tables of calls and of commands call their own key `id`.
  const command = row.command_id ?? ("queue_id" in row && "call_id" in row ? row.id : null);
  const call = row.call_id ?? ("status" in row && "tid" in row ? row.id : null);
  // Some views have a `time_ns` that is a duration.
  const moments = columns.filter(({ type }) => type === "time");
  const start = row[moments.find(({ name }) => /^(start|time)_ns$/.test(name))?.name ?? ""];
  if (command) return selecting(`commands:${command}`);
  if (call) return selecting(`calls:${call}`);
  if (typeof start === "number") {
    const end = Number(row.end_ns ?? start + Number(row.duration_ns ?? 0));
    const follow = () => reveal({ from: start, to: end });
    return { isCurrent: false, follow };
  }
  if (row.function) {
    const follow = () => openSource(`${row.function}`, { place: row.place ?? null });
    return { isCurrent: false, follow };
  }
  if (!row.name) return null;
  const isCurrent = field("search") === row.name;
  const follow = () => go({ search: isCurrent ? null : row.name });
  return { isCurrent, follow };
}
