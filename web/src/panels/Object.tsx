// One OpenCL or OpenGL object: the calls that name it, beside its lifetime and properties.

import { analyzeShader, analyzeSource } from "../analyze/draft";
import { type Row, useTable } from "../api";
import { bytes, time } from "../format";
import { field, go, openPanel } from "../state";
import { DataTable, viewQuestion } from "../table/DataTable";
import { Pairs, pairOfFact } from "../table/Pairs";
import { select } from "../timeline/selection";
import { CloseButton } from "../ui/CloseButton";
import { Empty, Loaded } from "../ui/Loaded";

interface Thing {
  object: string;
  name: string | null;
  parent: string | null;
  created_ns: number;
  released_ns: number | null;
  size_bytes: number | null;
  call_id: number | null;
  release_call_id: number | null;
}

interface Subject {
  pids: string;
  name: string;
}

function useRows<Shape = Row>(view: string, subject: Subject) {
  return useTable<Shape>({ path: "view", parameters: { view, ...subject, limit: 500 } });
}

function moment(ns: number, callId: number | null) {
  return { value: time(ns), follow: callId ? () => select(`calls:${callId}`) : undefined };
}

function Lifetime({ thing, pid }: { thing: Thing; pid: string }) {
  const { name, parent, size_bytes, released_ns } = thing;
  const pairs = [
    name && !thing.object.startsWith(`${name}#`) && { name: "Name", value: name },
    size_bytes && { name: "Size", value: bytes(size_bytes) },
    parent && {
      name: "Belongs to",
      value: parent,
      follow: () => openPanel("object", { object: `${pid}:${parent}` }),
    },
    { name: "Made", ...moment(thing.created_ns, thing.call_id) },
    {
      name: "Released",
      ...(released_ns === null ? { value: "never" } : moment(released_ns, thing.release_call_id)),
    },
    { name: "Process", value: pid },
  ];
  return <Pairs pairs={pairs.flatMap((pair) => pair || [])} />;
}

function Properties({ subject }: { subject: Subject }) {
  const rows = useRows<{ name: string; value: string }>("properties", subject).value?.rows;
  if (!rows?.length) return null;
  return (
    <section>
      <Pairs pairs={rows.map(pairOfFact)} />
    </section>
  );
}

function AnalyzeButton({ subject }: { subject: Subject }) {
  const isShader = subject.name.startsWith("Shader#");
  const view = isShader ? "shader-source" : "program-source";
  const source = useRows(view, subject).value?.rows[0]?.source;
  const options = useRows("programs", subject).value?.rows.at(-1)?.options;
  if (!source) return null;
  return (
    <button
      type="button"
      class="plain"
      onClick={() =>
        isShader ? analyzeShader(`${source}`) : analyzeSource(`${source}`, { options })
      }
    >
      Analyze
    </button>
  );
}

function Facts({ subject }: { subject: Subject }) {
  return (
    <aside class="details" aria-label="Object">
      <div class="heading">
        <b class="wide">{subject.name}</b>
        {/^(Program|Shader)#/.test(subject.name) && <AnalyzeButton subject={subject} />}
        <CloseButton label="Close the object" onClick={() => go({ panel: null, object: null })} />
      </div>
      <Loaded answer={useRows<Thing>("objects", subject)}>
        {({ rows }) =>
          rows.length ? (
            // OpenGL gives a deleted object's name to a new one.
            rows.map((thing, index) => (
              <section key={index}>
                <Lifetime thing={thing} pid={subject.pids} />
              </section>
            ))
          ) : (
            <Empty what="This capture does not hold it" />
          )
        }
      </Loaded>
      <Properties subject={subject} />
    </aside>
  );
}

/** OpenGL's calls give an object by its number alone. */
const OPENGL_PARAMETERS: Record<string, string> = {
  Texture: "texture",
  GLBuffer: "buffer",
  Renderbuffer: "renderbuffer",
  Shader: "shader",
  GLProgram: "program",
  GLSampler: "sampler",
  Framebuffer: "framebuffer",
  VertexArray: "array",
  Pipeline: "pipeline",
};

export function ObjectPanel() {
  const [pids, name] = field("object").split(":");
  if (!pids || !name) return <Empty what="Choose an object in the explorer" />;
  const [kind = "", number] = name.split("#");
  const mentions = kind in OPENGL_PARAMETERS ? `${OPENGL_PARAMETERS[kind]}=${number}` : name;
  return (
    <div class="beside" key={field("object")}>
      <DataTable
        name="calls"
        question={viewQuestion("calls", { pids, mentions })}
        caption={`The calls with ${mentions} among their arguments`}
      />
      {!field("selected") && <Facts subject={{ pids, name }} />}
    </div>
  );
}
