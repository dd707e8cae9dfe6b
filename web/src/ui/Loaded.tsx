import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Answer, Refusal } from "../api";
import { capitalized } from "../format";
import { go, rangeText } from "../state";

/** Options that name a range are a link to it. */
function Typed({ text }: { text: string }) {
  const [, from, to] = /^--from ([\d.]+) --to ([\d.]+)$/.exec(text) ?? [];
  if (!to) return <code>{text}</code>;
  const range = rangeText({ from: Number(from) * 1e9, to: Number(to) * 1e9 });
  return (
    <button type="button" class="link" onClick={() => go({ range, page: null })}>
      its range
    </button>
  );
}

/** A message from the server, in which `this` is something to type. */
export function Prose({ text, mayNameKernel }: { text: string; mayNameKernel?: boolean }) {
  const startsWithName = !(mayNameKernel ? /^(the|an?) / : /^[a-z]+[ :]/).test(text);
  const pieces = (startsWithName ? text : capitalized(text))
    .replace(/ us\b/g, (unit, at: number, all: string) =>
      /\d/.test(all.charAt(at - 1)) ? " µs" : unit,
    )
    .split(/`([^`]*)`|(?<=^|[ (])(--[a-z][a-z-]*(?:=\w+)?)/);
  // Plain text, then what either pattern took.
  return (
    <>
      {pieces.map((piece, index) =>
        index % 3 && piece ? <Typed key={index} text={piece} /> : piece,
      )}
    </>
  );
}

export function Problem({ refusal }: { refusal: Refusal }) {
  return (
    <div class="state problem" role="alert">
      <b>
        <Prose text={refusal.message} />
      </b>
      {refusal.remedy && (
        <p>
          <Prose text={refusal.remedy} />
        </p>
      )}
    </div>
  );
}

export function Empty({ what, hint }: { what: string; hint?: string }) {
  return (
    <div class="state">
      <b>{what}</b>
      {hint && (
        <p>
          <Prose text={hint} />
        </p>
      )}
    </div>
  );
}

const UNFOLDED_NOTES = 2;

/** A long list is folded, or it would push the table out of sight. */
export function Notes({ notes, isWhole }: { notes: string[]; isWhole?: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const isFolded = !isWhole && !isOpen && notes.length > UNFOLDED_NOTES + 1;
  return (
    <>
      {(isFolded ? notes.slice(0, UNFOLDED_NOTES) : notes).map((note) => (
        <p class="note" key={note}>
          <Prose text={note} />
        </p>
      ))}
      {isFolded && (
        <p class="note">
          <button type="button" class="link" onClick={() => setOpen(true)}>
            {notes.length - UNFOLDED_NOTES} more notes
          </button>
        </p>
      )}
    </>
  );
}

interface LoadedProps<Value> {
  answer: Answer<Value>;
  children: (value: Value) => ComponentChildren;
}

/** Shows the value once there is one, and otherwise why there is none. */
export function Loaded<Value>({ answer, children }: LoadedProps<Value>) {
  if (answer.refusal) return <Problem refusal={answer.refusal} />;
  return (
    <>
      {answer.isLoading && <div class="loading" role="progressbar" aria-label="Loading" />}
      {answer.isLoading && answer.value === undefined && <p class="waiting">Loading…</p>}
      {answer.value !== undefined && children(answer.value)}
    </>
  );
}
