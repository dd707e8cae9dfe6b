import { baseName, visited } from "./links";
import { Remark, Rows, Section } from "./Section";
import { frame, isStopped, useView } from "./session";

export interface Frame {
  frame: number;
  function: string | null;
  arguments: string | null;
  file: string | null;
  line: number | null;
  module: string | null;
  is_kernel: number;
}

export function useStack() {
  return useView<Frame>("stack", isStopped.value ? {} : null);
}

export function FrameRow({
  row,
  isCurrent,
  choose,
}: {
  row: Frame;
  isCurrent?: boolean;
  choose: () => void;
}) {
  return (
    <button
      type="button"
      class={`row call ${row.file ? "" : "dim"}`}
      aria-current={isCurrent}
      data-tip={`${row.function}(${row.arguments ?? ""})\n${row.file ?? row.module ?? ""}`}
      onClick={choose}
    >
      <span class={row.is_kernel ? "value in-kernel" : "value"}>{row.function}</span>
      <span class="type">
        {row.file ? `${baseName(row.file)}:${row.line}` : baseName(row.module ?? "")}
      </span>
    </button>
  );
}

export function Stack({ answer }: { answer: ReturnType<typeof useStack> }) {
  function choose(row: Frame) {
    frame.value = row.frame;
    visited.value = null;
  }
  return (
    <Section title="Stack">
      {!isStopped.value && <Remark text="Nothing is stopped." />}
      <Rows answer={answer}>
        {(row) => (
          <FrameRow
            key={row.frame}
            row={row}
            isCurrent={row.frame === frame.value}
            choose={() => choose(row)}
          />
        )}
      </Rows>
    </Section>
  );
}
