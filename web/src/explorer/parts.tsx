// What the explorer's sections are made of.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Question, useTable } from "../api";
import { count } from "../format";
import { Loaded } from "../ui/Loaded";

interface BranchProps {
  title: string;
  remark?: string;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** Asks for nothing while it is closed. */
export function Branch({ title, remark, startsOpen = false, children }: BranchProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div class="branch">
      <button type="button" class="leaf" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span>
          <span class="twig" />
          {title}
        </span>
        <small>{remark}</small>
      </button>
      {isOpen && <div class="twigs">{children}</div>}
    </div>
  );
}

interface EntryProps {
  title: string;
  remark: string;
  tip: string;
  isCurrent: boolean;
  follow: () => void;
}

export function Entry({ title, remark, tip, isCurrent, follow }: EntryProps) {
  return (
    <button type="button" class="leaf" aria-current={isCurrent} data-tip={tip} onClick={follow}>
      <span>{title}</span>
      <small>{remark}</small>
    </button>
  );
}

const FIRST_ROWS = 12;
const MOST_ROWS = 200;

interface EntriesProps<Shape> {
  question: Question;
  /** Opens the table that has them all. */
  showAll: () => void;
  children: (row: Shape) => ComponentChildren;
}

export function Entries<Shape>({ question, showAll, children }: EntriesProps<Shape>) {
  const [limit, setLimit] = useState(FIRST_ROWS);
  const answer = useTable<Shape>({ ...question, parameters: { ...question.parameters, limit } });
  return (
    <Loaded answer={answer}>
      {({ rows, total }) => (
        <>
          {rows.map(children)}
          {!rows.length && <div class="leaf dim">None</div>}
          {rows.length !== total && (
            <button
              type="button"
              class="leaf link"
              onClick={limit < MOST_ROWS ? () => setLimit(MOST_ROWS) : showAll}
            >
              {total !== null && `${count(total - rows.length)} `}
              {total === null ? "More" : "more"}
              {limit === MOST_ROWS && " in the table"}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
