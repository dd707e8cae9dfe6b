import { useRef, useState } from "preact/hooks";
import { ask, type Parameters, useLoad } from "../api";
import { counted, percent } from "../format";
import { field, go, openSource } from "../state";
import { fill, hueOf, palette } from "../theme";
import { label, type Pen, usePaint, useSize } from "../ui/canvas";
import { Empty, Loaded, Notes } from "../ui/Loaded";
import { showTip, type Tip } from "../ui/tooltip";
import { EventPicker, InvertButton } from "./controls";
import { type Node, pathBelow, treeQuestion, weightText } from "./tree";

const ROW_HEIGHT = 19;
const NARROWEST = 2;

interface Flames {
  /** Of the first node. */
  path: string;
  nodes: Node[];
  notes: string[];
}

/** The program blue, libraries green, Linux amber; compared, red grew and blue shrank. */
function colourOf(node: Node): string {
  if (node.before !== null) {
    const change = (node.total - node.before) / Math.max(node.total, node.before, 1);
    return fill(change > 0 ? 8 : 215, 90 * Math.sqrt(Math.abs(change)));
  }
  if (node.module === null) return palette.value.line;
  const hue = node.module === "[kernel]" ? 32 : /\.so\b|^\[/.test(node.module) ? 165 : 220;
  return fill(hue + hueOf(node.function, -10, 10));
}

function describe(node: Node): Tip {
  const lines = [
    `${weightText(node, node.total)}, ${percent(node.percent ?? 0)} of all, in ${counted(node.samples, "sample")}`,
    node.before === null
      ? `${weightText(node, node.self)} in itself`
      : `Before: ${weightText(node, node.before)}`,
    node.module ?? "",
  ];
  return { heading: node.function, lines };
}

/** The first node leads one level up. */
function pathTo({ path, nodes }: Flames, index: number): string {
  if (!index) return path.split(",").slice(0, -1).join();
  const line: Node[] = [];
  for (const node of nodes.slice(1, index + 1)) line.splice(node.depth - 1, Infinity, node);
  return line.reduce(pathBelow, path);
}

function paintFlames(pen: Pen, nodes: Node[], width: number, top: number, height: number) {
  const scale = width / (nodes[0]?.total || 1);

  for (const node of nodes) {
    const [x, y] = [node.offset * scale, node.depth * ROW_HEIGHT - top];
    if (y < -ROW_HEIGHT || y > height) continue;
    pen.globalAlpha = node.is_match ? 1 : 0.3;
    pen.fillStyle = colourOf(node);
    pen.fillRect(x, y, node.total * scale - 0.7, ROW_HEIGHT - 1);
    pen.fillStyle = palette.value.text;
    label(pen, node.function, x, y + ROW_HEIGHT / 2 - 0.5, node.total * scale);
  }
}

function Picture({ flames }: { flames: Flames }) {
  const { nodes } = flames;
  const { ref, width, height } = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  usePaint(canvas, (pen) => paintFlames(pen, nodes, width, scrollTop, height));
  function indexAt({ offsetX, offsetY }: MouseEvent): number {
    const depth = Math.floor((offsetY + scrollTop) / ROW_HEIGHT);
    const at = (offsetX / width) * (nodes[0]?.total ?? 0);
    return nodes.findIndex(
      (node) => node.depth === depth && node.offset <= at && at < node.offset + node.total,
    );
  }
  const depth = nodes.reduce((deepest, node) => Math.max(deepest, node.depth), 0);
  return (
    <div
      class="scroller flames"
      ref={ref}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: Math.max(height, (depth + 1) * ROW_HEIGHT) }}>
        <canvas
          ref={canvas}
          style={{ height }}
          aria-label="Flame graph. The Call tree panel holds the same as text."
          onPointerMove={(event) => {
            const node = nodes[indexAt(event)];
            showTip(node ? describe(node) : null, event);
          }}
          onClick={(event) => {
            const index = indexAt(event);
            if (index >= 0) go({ root: pathTo(flames, index) });
          }}
        />
      </div>
    </div>
  );
}

export function FlameGraph({
  parameters = {},
  caption,
}: {
  parameters?: Parameters;
  caption: string;
}) {
  const { ref, width } = useSize<HTMLDivElement>();
  const path = field("root");
  const question = treeQuestion(path, {
    width: Math.ceil(width / NARROWEST),
    name: field("search"),
    ...parameters,
  });
  const answer = useLoad<Flames>(width ? JSON.stringify(question) : null, async () => {
    const { rows, notes } = await ask<Node>(question);
    return { path, nodes: rows, notes };
  });
  const top = answer.value?.nodes[0];
  return (
    <div class="stack" ref={ref}>
      <div class="toolbar">
        <InvertButton />
        <EventPicker />
        <span class="caption" data-tip={caption}>
          {caption}
        </span>
        {path && top && (
          <button type="button" class="plain" onClick={() => openSource(top.function)}>
            Show source
          </button>
        )}
        {path && (
          <button type="button" class="plain" onClick={() => go({ root: null })}>
            Zoom out
          </button>
        )}
      </div>
      <Loaded answer={answer}>
        {(flames) => (
          <>
            <Notes notes={flames.notes} />
            {top?.samples ? (
              <Picture key={flames.path} flames={flames} />
            ) : (
              <Empty what="No samples here" hint="Widen the range, or zoom out." />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
