import type { FunctionComponent } from "preact";
import type { Status } from "../session";
import { Contents } from "./Contents";
import { Explorer } from "./Explorer";
import { Events, Printed } from "./Logs";
import { MultiWatch } from "./MultiWatch";
import { OpenGlState } from "./OpenGl";
import { DebugTable, Memory, OtherTables } from "./Tables";

export interface Tool {
  name: string;
  title: string;
  Body: FunctionComponent;
  suits?: (status: Status) => boolean;
}

const HISTORY_LIMIT = 10_000;

function History() {
  return (
    <DebugTable
      view="history"
      parameters={{ count: HISTORY_LIMIT, sort: "-id" }}
      caption="The latest calls first. Click one for its stack."
    />
  );
}

const isCapture = ({ kind }: Status) => kind === "capture";

/** The first that suits the session is its default. */
export const tools: Tool[] = [
  {
    name: "dispatches",
    title: "Dispatches",
    Body: () => <DebugTable view="dispatches" caption="Click one to step through it" />,
    suits: isCapture,
  },
  { name: "events", title: "Events", Body: Events, suits: (status) => !isCapture(status) },
  { name: "multi-watch", title: "Multi-watch", Body: MultiWatch },
  { name: "contents", title: "Buffers and images", Body: Contents },
  { name: "opengl", title: "OpenGL state", Body: OpenGlState, suits: (now) => now.has_opengl > 0 },
  { name: "explorer", title: "Explorer", Body: Explorer },
  { name: "history", title: "History", Body: History },
  { name: "memory", title: "Memory", Body: Memory },
  {
    name: "statistics",
    title: "Statistics",
    Body: () => <DebugTable view="api" caption="The calls so far" />,
  },
  { name: "printed", title: "Printed", Body: Printed },
  { name: "tables", title: "Tables", Body: OtherTables },
];
