// The parts that the side bar is made of.
import type { ComponentChildren, Ref } from "preact";
import type { Answer, Table } from "../api";
import { Prose } from "../ui/Loaded";

interface SectionProps {
  title: string;
  control?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, control, children }: SectionProps) {
  return (
    <section aria-label={title}>
      <details open>
        <summary>{title}</summary>
        {children}
      </details>
      {control}
    </section>
  );
}

export function Remark({ text }: { text: string }) {
  return (
    <p class="remark">
      <Prose text={text} mayNameKernel />
    </p>
  );
}

interface RowsProps<Shape> {
  answer: Answer<Table<Shape>>;
  children: (row: Shape) => ComponentChildren;
}

export function Rows<Shape>({ answer, children }: RowsProps<Shape>) {
  if (answer.refusal) return <Remark text={answer.refusal.message} />;
  return (
    <>
      {answer.value?.rows.map(children)}
      {answer.value?.notes.map((note) => (
        <Remark key={note} text={note} />
      ))}
    </>
  );
}

interface EntryProps {
  label: string;
  placeholder: string;
  list?: string;
  inputRef?: Ref<HTMLInputElement>;
  /** The field is emptied if this succeeds. */
  submit: (text: string) => Promise<boolean>;
}

export function Entry({ label, placeholder, list, inputRef, submit }: EntryProps) {
  return (
    <input
      class="entry"
      ref={inputRef}
      aria-label={label}
      placeholder={placeholder}
      list={list}
      spellcheck={false}
      onKeyDown={async ({ key, currentTarget: input }) => {
        if (key === "Escape") input.blur();
        if (key === "Enter" && input.value.trim() && (await submit(input.value.trim())))
          input.value = "";
      }}
    />
  );
}

export function RowButton({ label, sign, act }: { label: string; sign: string; act: () => void }) {
  return (
    <button type="button" class="icon" aria-label={label} data-tip={label} onClick={act}>
      {sign}
    </button>
  );
}
