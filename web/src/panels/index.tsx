import type { FunctionComponent } from "preact";
import type { Run } from "../session";
import { ViewTable } from "../table/DataTable";
import { Kernels } from "./Kernels";
import { Overview } from "./Overview";
import { Sql } from "./Sql";
import { Tables } from "./Tables";

export interface Panel {
  name: string;
  title: string;
  Body: FunctionComponent<{ run: Run }>;
  /** A panel that could only be empty gets no tab. */
  suits?: (run: Run) => boolean;
}

const withCalls = (run: Run) => run.has_calls > 0;

/** The first is the default. */
export const panels: [Panel, ...Panel[]] = [
  { name: "overview", title: "Overview", Body: Overview },
  { name: "kernels", title: "Kernels", Body: Kernels, suits: withCalls },
  { name: "calls", title: "Calls", Body: () => <ViewTable view="calls" />, suits: withCalls },
  { name: "tables", title: "Tables", Body: Tables },
  { name: "sql", title: "SQL", Body: Sql },
];
