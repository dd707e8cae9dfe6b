// What the checker and the advice say of a kernel's lines.
import { exactly, useTable } from "../api";
import { viewQuestion } from "../table/DataTable";

export interface LineFinding {
  severity: string;
  rule: string;
  kernel: string | null;
  file: string | null;
  line: number | null;
  message: string;
  remedy: string;
}

interface Fault extends LineFinding {
  other_file: string | null;
  other_line: number | null;
  other_work_item: string | null;
}

function bothSides(fault: Fault): LineFinding[] {
  const { other_file: file, other_line: line, other_work_item: item } = fault;
  if (line === null || (file === fault.file && line === fault.line)) return [fault];
  const message = `the other side, in work-item ${item}, of the finding on line ${fault.line}`;
  return [fault, { ...fault, file, line, message, remedy: "" }];
}

export function useLineFindings(kernel: string): LineFinding[] {
  const faults = useTable<Fault>(viewQuestion("faults", { name: exactly(kernel), limit: 1000 }));
  const advice = useTable<LineFinding>(viewQuestion("advice", { find: kernel, limit: 1000 }));
  return [
    ...(faults.value?.rows.flatMap(bothSides) ?? []),
    ...(advice.value?.rows.filter(({ severity }) => severity !== "error") ?? []),
  ].filter((finding) => finding.kernel === kernel);
}
