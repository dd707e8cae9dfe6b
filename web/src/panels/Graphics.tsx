// OpenGL's tables. A frame leads to its stretch of the timeline, and a shader to the analyzer.
import { analyzeShader } from "../analyze/draft";
import type { Row } from "../api";
import { FRESH_TABLE, go } from "../state";
import { around, windowText } from "../timeline/viewport";
import { ViewChooser } from "./Tables";

const VIEWS = [
  "frames",
  "frame-times",
  "draws",
  "debug-groups",
  "batches",
  "call-kinds",
  "state-changes",
  "deprecated-calls",
  "shader-source",
];

/** Chooses the frame as the range that every panel obeys, and shows its draws. */
function frameLink({ start_ns, end_ns }: Row) {
  const range = { from: Number(start_ns) + 1, to: Number(end_ns) };
  const place = { range: windowText(range), window: windowText(around(range)) };
  return { isCurrent: false, follow: () => go({ ...FRESH_TABLE, ...place, table: "draws" }) };
}

function shaderLink({ source }: Row) {
  return { isCurrent: false, follow: () => analyzeShader(`${source}`) };
}

export function Graphics() {
  return <ViewChooser only={VIEWS} links={{ frames: frameLink, "shader-source": shaderLink }} />;
}
