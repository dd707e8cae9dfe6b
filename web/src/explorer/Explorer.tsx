// What there is to look at: captures, and the whole of the open one's kernels and objects.
import { signal } from "@preact/signals";
import { useTable } from "../api";
import { bytes, count, counted, duration } from "../format";
import { type Shortcut, useShortcuts } from "../keys";
import { type Run, useSession } from "../session";
import { field, openCapture, openPanel } from "../state";
import { Loaded } from "../ui/Loaded";
import { Branch, Entries, Entry } from "./parts";

const NARROWEST_WINDOW = 1200;

/** Like the theme, this is the user's taste and no part of a link. */
const isOpen = signal(
  (localStorage.getItem("explorer") ?? `${innerWidth >= NARROWEST_WINDOW}`) === "true",
);

function toggle() {
  isOpen.value = !isOpen.value;
  localStorage.setItem("explorer", `${isOpen.value}`);
}

const shortcuts: Shortcut[] = [{ keys: ["e"], help: "Show or hide the explorer", act: toggle }];

function Captures() {
  const captures = useSession().captures;
  return (
    <Branch title="Captures" startsOpen>
      <div class="captures">
        {captures.map(({ id, path, size_bytes }) => (
          <div key={id} class="with-action">
            <Entry
              title={path.split("/").at(-1) ?? path}
              remark={size_bytes === null ? "" : bytes(size_bytes)}
              tip={path}
              isCurrent={`${id}` === field("capture")}
              follow={() =>
                openCapture(id, { panel: field("panel") === "object" ? null : field("panel") })
              }
            />
            {`${id}` !== field("capture") && (
              <button
                type="button"
                class="link"
                aria-label={`Compare with ${path}`}
                onClick={() => openPanel("compare", { against: id, before: null })}
              >
                Compare
              </button>
            )}
          </div>
        ))}
      </div>
    </Branch>
  );
}

interface Kernel {
  name: string;
  dispatches: number;
  total_ns: number | null;
}

function Kernels() {
  return (
    <Branch title="Kernels" startsOpen>
      <Entries<Kernel> question={{ path: "kernel_names" }} showAll={() => openPanel("kernels")}>
        {({ name, dispatches, total_ns }) => (
          <Entry
            key={name}
            title={name}
            remark={total_ns === null ? "" : duration(total_ns)}
            tip={`${name}\nEnqueued ${counted(dispatches, "time")} in the whole capture`}
            isCurrent={name === field("kernel")}
            follow={() =>
              field("panel") === "kernel-source"
                ? openPanel("kernel-source", { kernel: name, variant: null, place: null })
                : openPanel("kernels", { kernel: name, search: name })
            }
          />
        )}
      </Entries>
    </Branch>
  );
}

interface Kind {
  id: number;
  kind: string;
  count: number;
}

interface Thing {
  pid: number;
  process: string;
  object: string;
  name: string | null;
  size_bytes: number | null;
}

function ObjectsOf({ id, kind }: Kind) {
  return (
    <Entries<Thing>
      question={{ path: "objects", parameters: { kind: id } }}
      showAll={() => openPanel("tables", { table: "objects", find: `${kind}#` })}
    >
      {({ pid, process, object, name, size_bytes }) => (
        <Entry
          key={`${pid} ${object}`}
          title={object}
          remark={
            name && !object.startsWith(`${name}#`) ? name : size_bytes ? bytes(size_bytes) : ""
          }
          tip={`${[object, name].filter(Boolean).join(", ")}\nOf ${process} (${pid})`}
          isCurrent={field("panel") === "object" && field("object") === `${pid}:${object}`}
          follow={() => openPanel("object", { object: `${pid}:${object}`, selected: null })}
        />
      )}
    </Entries>
  );
}

function Kinds() {
  return (
    <Loaded answer={useTable<Kind>({ path: "object_kinds" })}>
      {({ rows }) =>
        rows.map((row) => (
          <Branch key={row.id} title={row.kind} remark={count(row.count)}>
            <ObjectsOf {...row} />
          </Branch>
        ))
      }
    </Loaded>
  );
}

export function Explorer({ run }: { run: Run }) {
  useShortcuts(shortcuts);
  const action = `${isOpen.value ? "Hide" : "Show"} the explorer`;
  return (
    <aside class={`explorer ${isOpen.value ? "open" : ""}`} aria-label="Explorer">
      <div class="heading">
        {isOpen.value && <h2>Explorer</h2>}
        <button type="button" class="icon" aria-label={action} data-tip={action} onClick={toggle}>
          <span class="sidebar-icon" />
        </button>
      </div>
      {isOpen.value && (
        <div class="scroller">
          <Captures />
          {run.has_calls > 0 && <Kernels />}
          {run.has_calls > 0 && (
            <Branch title="Objects" startsOpen>
              <Kinds />
            </Branch>
          )}
        </div>
      )}
    </aside>
  );
}
