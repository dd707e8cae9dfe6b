// The program's objects as a tree, and the chosen kernel's arguments.
import { counted } from "../../format";
import { adjust, field } from "../../state";
import { Grid } from "../../table/Grid";
import { Empty, Loaded, Notes } from "../../ui/Loaded";
import { debugLinkOf, openTool, visit } from "../links";
import { useView } from "../session";
import { ProgramDetails } from "./OpenGl";

interface Entry {
  object: string;
  kind: string;
  depth: number;
  name: string | null;
  has_contents: number;
  details: string | null;
}

const ROW_LIMIT = 2000;

function Arguments({ kernel }: { kernel: string }) {
  return (
    <div class="stack details-table">
      <Loaded answer={useView("arguments", { subject: kernel })}>
        {(table) => (
          <div class="scroller">
            <Notes notes={table.notes} />
            <Grid table={table} shows={({ is_detail }) => !is_detail} link={debugLinkOf} />
          </div>
        )}
      </Loaded>
    </div>
  );
}

function follow({ object, has_contents }: Entry) {
  if (has_contents) return openTool("contents", { subject: object });
  if (/^(GL)?(Program|Shader)#/.test(object)) visit({ file: object, line: null });
  adjust({ subject: object });
}

export function Explorer() {
  const answer = useView<Entry>("explorer", { limit: ROW_LIMIT, find: field("find") });
  const subject = field("subject");
  const total = answer.value?.total;
  return (
    <div class="beside">
      <div class="stack">
        <div class="toolbar">
          <input
            type="search"
            placeholder="Filter objects"
            aria-label="Filter objects"
            value={field("find")}
            onInput={(event) => adjust({ find: event.currentTarget.value })}
          />
          <span class="caption" />
          {answer.value && (
            <span class="dim">
              {(total ?? Infinity) > ROW_LIMIT
                ? `The first ${counted(ROW_LIMIT, "object")}`
                : counted(total ?? 0, "object")}
            </span>
          )}
        </div>
        <Loaded answer={answer}>
          {({ rows, notes }) => (
            <div class="scroller side objects">
              <Notes notes={notes} />
              {!rows.length && <Empty what="No objects" />}
              {rows.map((entry) => (
                <button
                  key={entry.object}
                  type="button"
                  class="row"
                  style={{ "--depth": entry.depth }}
                  aria-current={entry.object === subject}
                  onClick={() => follow(entry)}
                >
                  <span class="name">{entry.object}</span>
                  {entry.name && <b>{entry.name}</b>}
                  <span class="value dim">{entry.details}</span>
                </button>
              ))}
            </div>
          )}
        </Loaded>
      </div>
      {subject.startsWith("Kernel") && <Arguments kernel={subject} />}
      {subject.startsWith("GLProgram") && <ProgramDetails program={subject} />}
    </div>
  );
}
