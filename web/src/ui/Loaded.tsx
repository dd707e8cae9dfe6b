import type { ComponentChildren } from "preact";
import type { Answer, Refusal } from "../api";
import { capitalized } from "../format";

/** A message from the server, in which `this` is something to type. */
export function Prose({ text, mayNameKernel }: { text: string; mayNameKernel?: boolean }) {
  const startsWithName = !(mayNameKernel ? /^(the|an?) / : /^[a-z]+[ :]/).test(text);
  const pieces = (startsWithName ? text : capitalized(text)).split("`");
  return (
    <>{pieces.map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</>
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

export function Notes({ notes }: { notes: string[] }) {
  return (
    <>
      {notes.map((note) => (
        <p class="note" key={note}>
          <Prose text={note} />
        </p>
      ))}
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
      {answer.value !== undefined && children(answer.value)}
    </>
  );
}
