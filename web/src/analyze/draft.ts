// The source being analyzed. It is too long for the address, so the tab's own storage keeps it.
import { signal } from "@preact/signals";
import { ask, exactly, type Refusal, type Row } from "../api";
import { type Change, go } from "../state";

const EXAMPLE = `// Type, open or drop a kernel. It is compiled as you type.
#define TILE 16

kernel void multiply(global const float *a, global const float *b,
                     global float *c, int n)
{
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
`;

/** What the compiler's messages call it. */
export const DRAFT_NAME = "kernel.cl";

export const draft = signal(sessionStorage.getItem("draft") ?? EXAMPLE);

/** The source line under the pointer, on whichever side. */
export const hoveredLine = signal<number | null>(null);

/** A line to scroll to, and the side that chose it, which stays where it is. */
export const chosenLine = signal<{ line: number; by: "editor" | "results" } | null>(null);

export function setDraft(text: string) {
  draft.value = text;
  sessionStorage.setItem("draft", text);
}

/** A hue. Steps of the golden angle keep near lines far apart. */
export function tintOf(line: number): number {
  return Math.round(line * 137.5) % 360;
}

export function analyzeSource(source: string, change: Change) {
  setDraft(source);
  const nothing = { kernel: null, options: null, global: null, local: null, arguments: null };
  go({ mode: "analyze", ...nothing, ...change });
}

/** Opens a row of the kernels view, with the source, options and sizes that it ran with. */
export async function analyzeRecorded({ name, program, options, global_size, local_size }: Row) {
  const parameters = { view: "program-source", name: exactly(`${name}`) };
  const source = await ask({ path: "view", parameters }).then(
    ({ rows }) => (rows.find((row) => row.program === program) ?? rows[0])?.source,
    (refusal: Refusal) => `// ${refusal.message}\n`,
  );
  analyzeSource(`${source ?? "// The capture has no source for this kernel.\n"}`, {
    kernel: name,
    options,
    global: global_size,
    local: local_size,
  });
}

/** The server tells GLSL, and its stage, from the text. */
export function analyzeShader(source: string) {
  analyzeSource(source, { target: "gfx1100" });
}
