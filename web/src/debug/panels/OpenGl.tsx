// OpenGL's state at this stop: what has changed, all of it, and the uniforms in use.
import { analyzeShader } from "../../analyze/draft";
import { ask } from "../../api";
import { FRESH_TABLE, field, go } from "../../state";
import { debugQuestion, useView } from "../session";
import { DebugTable } from "./Tables";

const VIEWS = { changes: "Changed", state: "All", uniforms: "Uniforms" };

export function OpenGlState() {
  const view = field("table") in VIEWS ? field("table") : "changes";
  const choices = Object.entries(VIEWS).map(([name, title]) => (
    <button
      key={name}
      type="button"
      class="plain"
      aria-pressed={name === view}
      onClick={() => go({ ...FRESH_TABLE, table: name })}
    >
      {title}
    </button>
  ));
  return (
    <DebugTable
      key={view}
      view={view}
      controls={choices}
      empty={view === "changes" ? "No state has changed since the stop before" : undefined}
    />
  );
}

async function analyze(shader: string) {
  const { rows } = await ask<{ text: string | null }>(debugQuestion("source", { subject: shader }));
  analyzeShader(rows.map(({ text }) => text ?? "").join("\n"));
}

/** A program's uniforms, and the way from each of its shaders to the analyzer. */
export function ProgramDetails({ program }: { program: string }) {
  const rows = useView<{ object: string; details: string | null }>("explorer", { find: program });
  const details = rows.value?.rows.find(({ object }) => object === program)?.details;
  const buttons = details?.match(/Shader#\d+/g)?.map((shader) => (
    <button key={shader} type="button" class="plain" onClick={() => analyze(shader)}>
      Analyze {shader}
    </button>
  ));
  return <DebugTable view="uniforms" parameters={{ subject: program }} controls={buttons} />;
}
