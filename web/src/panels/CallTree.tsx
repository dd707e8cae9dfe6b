// The call tree as an outline. A branch is fetched when it is opened.
import { useState } from "preact/hooks";
import { type Table, useTable } from "../api";
import { EventPicker, InvertButton } from "../cpu/controls";
import { type Node, pathBelow, treeQuestion, weightText } from "../cpu/tree";
import { count } from "../format";
import { field, openSource } from "../state";
import { NoRows } from "../table/DataTable";
import { moveFocus, Share } from "../table/Grid";
import { Loaded, Notes } from "../ui/Loaded";

const CHILD_LIMIT = 200;
const OPENS_ITSELF = { fromPercent: 25, toDepth: 40 };

function useChildren(path: string | null) {
  return useTable<Node>(
    path === null ? null : treeQuestion(path, { depth: 1, limit: CHILD_LIMIT + 1 }),
  );
}

function Children({ table, path, depth }: { table: Table<Node>; path: string; depth: number }) {
  const hiddenCount = (table.total ?? Infinity) - table.rows.length;
  return (
    <>
      {table.rows.slice(1).map((node) => (
        <Branch key={node.function_id} node={node} path={pathBelow(path, node)} depth={depth} />
      ))}
      {hiddenCount > 0 && (
        <tr>
          <td colSpan={3} />
          <td class="text dim" style={{ "--depth": depth }}>
            <span class="twig" /> Only the heaviest {count(CHILD_LIMIT)} are listed
          </td>
        </tr>
      )}
    </>
  );
}

function Branch({ node, path, depth }: { node: Node; path: string; depth: number }) {
  const isHot = (node.percent ?? 0) >= OPENS_ITSELF.fromPercent && depth < OPENS_ITSELF.toDepth;
  const [isOpen, setOpen] = useState(isHot);
  const children = useChildren(isOpen && node.has_children ? path : null).value;
  return (
    <>
      <tr
        class="linked"
        tabIndex={depth ? -1 : 0}
        aria-level={depth + 1}
        aria-expanded={node.has_children ? isOpen : undefined}
        onClick={() => setOpen(!isOpen)}
        onKeyDown={(event) => {
          if (event.key === "ArrowLeft" || event.key === "ArrowRight")
            setOpen(event.key === "ArrowRight");
          else moveFocus(event, event.currentTarget);
        }}
      >
        <Share percent={node.percent ?? 0} />
        <td>{weightText(node, node.total)}</td>
        <td class={node.self ? "" : "dim"}>{weightText(node, node.self)}</td>
        <td class="text" style={{ "--depth": depth }}>
          <span class="twig" />
          {node.function} <span class="dim">{node.module}</span>{" "}
          <button type="button" class="link" onClick={() => openSource(node.function)}>
            Source
          </button>
        </td>
        <td class="filler" />
      </tr>
      {children && <Children table={children} path={path} depth={depth + 1} />}
    </>
  );
}

export function CallTree() {
  const isInverted = field("inverted") !== "";
  const answer = useChildren("");
  return (
    <>
      <div class="toolbar">
        <InvertButton />
        <EventPicker />
        <span class="caption">
          {isInverted
            ? "From where samples fell, out to their callers"
            : "From the outermost functions inwards"}
        </span>
      </div>
      <Loaded answer={answer} key={isInverted}>
        {(table) => (
          <div class="scroller">
            <Notes notes={table.notes} />
            {table.rows.length < 2 ? (
              <NoRows />
            ) : (
              // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA allows it on a table
              <table class="grid outline" role="treegrid">
                <thead>
                  <tr>
                    <th data-tip="Share of all samples that have this path on their stack">
                      Total %
                    </th>
                    <th data-tip="With all that it calls, on this path">Total</th>
                    <th data-tip="In the function itself, on this path">Self</th>
                    <th class="text" data-tip="Inlined functions count as called">
                      Function
                    </th>
                    <th class="filler" />
                  </tr>
                </thead>
                <tbody>
                  <Children table={table} path="" depth={0} />
                </tbody>
              </table>
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}
