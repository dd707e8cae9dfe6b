// The control-flow graph: blocks in the order of the code, loops on the left, skips on the right.
import { count, counted } from "../format";
import { Empty, Loaded } from "../ui/Loaded";
import { type Subject, useSubjectRows } from "./analysis";
import { chosenLine } from "./draft";

interface Block {
  block: number;
  label: string | null;
  first_line: number | null;
  last_line: number | null;
  instructions: number;
  cycles: number | null;
  next: number | null;
  branch: number | null;
  loop_depth: number;
}

interface Edge {
  from: number;
  to: number;
  /** How far out from the blocks it runs, from 1. */
  lane: number;
}

const BOX = { width: 236, height: 42, pitch: 62 };
const LANE_WIDTH = 14;
const BLOCK_LIMIT = 1000;

/** Shorter edges take the inner lanes, so nested ones do not cross. */
function route(edges: Edge[]): Edge[] {
  const ends = ({ from, to }: Edge) => [Math.min(from, to), Math.max(from, to)] as const;
  const sorted = edges.sort(
    (first, second) => Math.abs(first.to - first.from) - Math.abs(second.to - second.from),
  );
  const taken: number[] = [];
  for (const edge of sorted) {
    const [top, bottom] = ends(edge);
    for (let row = top; row <= bottom; row++)
      edge.lane = Math.max(edge.lane, (taken[row] ?? 0) + 1);
    for (let row = top; row <= bottom; row++) taken[row] = edge.lane;
  }
  return sorted;
}

function Arrow({ edge: { from, to, lane } }: { edge: Edge }) {
  const isLoop = to <= from;
  const [x, out] = isLoop ? [0, -1] : [BOX.width, 1];
  const reach = x + out * (lane * LANE_WIDTH + 6);
  const path = `M${x} ${from * BOX.pitch + BOX.height - 10}H${reach}V${to * BOX.pitch + 10}H${x}m${6 * out} -4l${-6 * out} 4l${6 * out} 4`;
  return <path class={isLoop ? "loop" : ""} d={path} />;
}

function Box({ block }: { block: Block }) {
  const { first_line: first, last_line: last } = block;
  const lines = first && (first === last ? `line ${first}` : `lines ${first} to ${last}`);
  return (
    <g
      transform={`translate(0 ${block.block * BOX.pitch})`}
      style={{ "--warmth": `${Math.min(block.loop_depth, 3) * 14}%` }}
      onPointerDown={() => {
        chosenLine.value = first ? { line: first, by: "results" } : null;
      }}
    >
      <rect width={BOX.width} height={BOX.height} rx="6" />
      <text x="10" y="17" font-weight="600">
        {block.label ?? `Block ${block.block}`}
      </text>
      <text x={BOX.width - 10} y="17" text-anchor="end">
        {lines}
      </text>
      <text x="10" y="33" class="dim">
        {counted(block.instructions, "instruction")}
        {block.cycles && `, about ${count(block.cycles)} cycles`}
      </text>
      {block.next === block.block + 1 && (
        <path d={`M${BOX.width / 2} ${BOX.height}V${BOX.pitch}m-4 -6l4 6l4 -6`} />
      )}
    </g>
  );
}

function Picture({ blocks }: { blocks: Block[] }) {
  const jumps = blocks.flatMap(({ block, next, branch }) =>
    [next === block + 1 ? null : next, branch].flatMap((to) =>
      to === null ? [] : [{ from: block, to, lane: 1 }],
    ),
  );
  const edges = [
    ...route(jumps.filter(({ from, to }) => to <= from)),
    ...route(jumps.filter(({ from, to }) => to > from)),
  ];
  const margin = (Math.max(0, ...edges.map(({ lane }) => lane)) + 1) * LANE_WIDTH;
  return (
    <svg
      class="graph"
      width={BOX.width + 2 * margin}
      height={blocks.length * BOX.pitch}
      role="img"
      aria-label="Control-flow graph"
    >
      <g transform={`translate(${margin} 1)`}>
        {blocks.map((block) => (
          <Box key={block.block} block={block} />
        ))}
        {edges.map((edge, index) => (
          <Arrow key={index} edge={edge} />
        ))}
      </g>
    </svg>
  );
}

export function Graph({ subject }: { subject: Subject }) {
  return (
    <div class="scroller">
      <Loaded answer={useSubjectRows<Block>("blocks", subject, BLOCK_LIMIT + 1)}>
        {({ rows }) =>
          rows.length && rows.length <= BLOCK_LIMIT ? (
            <Picture blocks={rows} />
          ) : (
            <Empty
              what={rows.length ? "Too many blocks to draw here" : "No graph"}
              hint="`hetscope analyze --dot` writes it for Graphviz."
            />
          )
        }
      </Loaded>
    </div>
  );
}
