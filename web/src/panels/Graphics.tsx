// OpenGL's tables. A frame leads to its stretch of the timeline, and a shader to the analyzer.
import { analyzeShader } from "../analyze/draft";
import type { Row } from "../api";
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

function shaderLink({ source }: Row) {
  return { isCurrent: false, follow: () => analyzeShader(`${source}`) };
}

export function Graphics() {
  return <ViewChooser only={VIEWS} links={{ "shader-source": shaderLink }} />;
}
