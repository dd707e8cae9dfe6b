import type { FunctionComponent } from "preact";
import { FlameGraph } from "../cpu/FlameGraph";
import type { Run } from "../session";
import { ViewTable } from "../table/DataTable";
import { kernelSourceLink } from "../table/links";
import { Advice } from "./Advice";
import { CallTree } from "./CallTree";
import { Compare } from "./Compare";
import { Functions } from "./Functions";
import { Graphics } from "./Graphics";
import { KernelSource } from "./KernelSource";
import { Kernels } from "./Kernels";
import { ObjectPanel } from "./Object";
import { Overview } from "./Overview";
import { Ranks } from "./Ranks";
import { Roofline } from "./Roofline";
import { Source } from "./Source";
import { Sql } from "./Sql";
import { Tables, ViewChooser } from "./Tables";

export interface Panel {
  name: string;
  title: string;
  Body: FunctionComponent<{ run: Run }>;
  /** A panel that could only be empty gets no tab. */
  suits?: (run: Run) => boolean;
}

const withCalls = (run: Run) => run.has_calls > 0;
const withLineCounts = (run: Run) => run.has_line_counts > 0;
const withPower = (run: Run) => run.has_power > 0;
const withSamples = (run: Run) => run.has_samples > 0;

const Calls = () => <ViewTable view="calls" />;
const Counters = ({ run }: { run: Run }) => (
  <ViewTable view="counters" link={withLineCounts(run) ? kernelSourceLink : undefined} />
);
const Power = () => <ViewChooser only={["power", "sensors", "frequencies", "throttling"]} />;
const Energy = () => <ViewTable view="energy" />;
const Flame = () => (
  <FlameGraph caption="Callers above callees: the program blue, libraries green, the operating system amber. Click to zoom." />
);

/** The first is the default. */
export const panels: [Panel, ...Panel[]] = [
  { name: "overview", title: "Overview", Body: Overview },
  { name: "ranks", title: "Ranks", Body: Ranks, suits: (run) => run.has_ranks > 0 },
  { name: "advice", title: "Advice", Body: Advice, suits: withCalls },
  { name: "kernels", title: "Kernels", Body: Kernels, suits: withCalls },
  { name: "opengl", title: "OpenGL", Body: Graphics, suits: (run) => run.has_opengl > 0 },
  {
    name: "counters",
    title: "Counters",
    Body: Counters,
    suits: (run) => run.has_counters > 0 || withLineCounts(run),
  },
  {
    name: "kernel-source",
    title: "Kernel source",
    Body: KernelSource,
    suits: (run) => withLineCounts(run) || run.has_faults > 0,
  },
  { name: "roofline", title: "Roofline", Body: Roofline, suits: withLineCounts },
  { name: "calls", title: "Calls", Body: Calls, suits: withCalls },
  { name: "functions", title: "Functions", Body: Functions, suits: withSamples },
  { name: "flame", title: "Flame graph", Body: Flame, suits: withSamples },
  { name: "tree", title: "Call tree", Body: CallTree, suits: withSamples },
  { name: "source", title: "Source", Body: Source, suits: withSamples },
  { name: "power", title: "Power", Body: Power, suits: withPower },
  { name: "energy", title: "Energy", Body: Energy, suits: withPower },
  { name: "compare", title: "Compare", Body: Compare },
  { name: "tables", title: "Tables", Body: Tables },
  { name: "sql", title: "SQL", Body: Sql },
  { name: "object", title: "Object", Body: ObjectPanel, suits: () => false },
];
