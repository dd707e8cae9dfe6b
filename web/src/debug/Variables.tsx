// Locals and watches, as trees that are opened a level at a time.
import { useRef, useState } from "preact/hooks";
import { count } from "../format";
import { openTool } from "./links";
import { Entry, Remark, RowButton, Rows, Section } from "./Section";
import {
  act,
  eachChangeAtRest,
  eachStop,
  isHexadecimal,
  isInKernel,
  scope,
  stop,
  useView,
} from "./session";

export interface Variable {
  name: string;
  type: string | null;
  value: string | null;
  expression: string;
  children: number;
  id?: number;
}

const CHILDREN_AT_ONCE = 100;

function Children({ of, first, depth }: { of: Variable; first: number; depth: number }) {
  const [hasMore, setMore] = useState(false);
  const parameters = { ...scope.value, subject: of.expression, first, count: CHILDREN_AT_ONCE };
  const answer = useView<Variable>("children", parameters);
  const next = first + CHILDREN_AT_ONCE;
  return (
    <>
      <Rows answer={answer}>
        {(child) => <Branch key={child.name} variable={child} depth={depth} />}
      </Rows>
      {hasMore && <Children of={of} first={next} depth={depth} />}
      {!hasMore && next < of.children && (
        <button
          type="button"
          class="link row"
          style={{ "--depth": depth + 1 }}
          onClick={() => setMore(true)}
        >
          {count(of.children - next)} more
        </button>
      )}
    </>
  );
}

/** Whether the value is another than at the stop before. */
function useIsChanged(value: string | null): boolean {
  const seen = useRef({ value, changedAt: "", scope: scope.value });
  if (value !== seen.current.value) {
    const changedAt = seen.current.scope === scope.value ? eachStop.value : "";
    seen.current = { value, changedAt, scope: scope.value };
  }
  seen.current.scope = scope.value;
  return seen.current.changedAt === eachStop.value;
}

function Branch({ variable, depth = 0 }: { variable: Variable; depth?: number }) {
  const { name, type, value, expression, children, id } = variable;
  const [isOpen, setOpen] = useState(false);
  const isChanged = useIsChanged(value);
  return (
    <>
      <div class="row variable" style={{ "--depth": depth }}>
        <button
          type="button"
          class="name"
          aria-expanded={children ? isOpen : undefined}
          data-tip={type ? `${type} ${expression} = ${value}` : value}
          onClick={() => setOpen(!isOpen)}
        >
          {name}
        </button>
        <span class={`value ${isChanged ? "changed" : ""} ${type ? "" : "dim"}`}>{value}</span>
        <span class="type">{type}</span>
        <span class="actions">
          {type && !children && (
            <>
              <RowButton
                label={`Multi-watch ${name}`}
                sign="▦"
                act={() => openTool("multi-watch", { watched: expression })}
              />
              <RowButton
                label={`Who wrote ${name}?`}
                sign="↶"
                act={() => act("who", {}, expression)}
              />
              <RowButton
                label={`Stop when ${name} changes`}
                sign="◉"
                act={() => act("watch", {}, expression)}
              />
            </>
          )}
          {id && <RowButton label={`Remove ${name}`} sign="×" act={() => act("delete", { id })} />}
        </span>
      </div>
      {isOpen && children > 0 && <Children of={variable} first={0} depth={depth + 1} />}
    </>
  );
}

export function useLocals() {
  return useView<Variable>("locals", isInKernel.value ? scope.value : null);
}

export function Locals({ answer }: { answer: ReturnType<typeof useLocals> }) {
  const toggle = (
    <button
      type="button"
      class="plain"
      aria-label="Hexadecimal"
      data-tip="Show values in hexadecimal"
      aria-pressed={isHexadecimal.value}
      onClick={() => {
        isHexadecimal.value = !isHexadecimal.value;
      }}
    >
      0x
    </button>
  );
  return (
    <Section title="Locals" control={isInKernel.value && toggle}>
      {!isInKernel.value && (
        <Remark
          text={
            stop.value?.kernel
              ? "Step into the kernel to see its variables."
              : "Variables appear inside a kernel."
          }
        />
      )}
      <Rows answer={answer}>
        {(variable) => <Branch key={variable.name} variable={variable} />}
      </Rows>
    </Section>
  );
}

export function Watches() {
  const answer = useView<Variable>("displays", scope.value, eachChangeAtRest);
  return (
    <Section title="Watches">
      <Rows answer={answer}>{(variable) => <Branch key={variable.id} variable={variable} />}</Rows>
      <Entry
        label="Add a watch"
        placeholder="Add an expression"
        submit={(text) => act("display", {}, text)}
      />
    </Section>
  );
}
