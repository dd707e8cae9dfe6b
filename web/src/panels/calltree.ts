// The call tree as the server cuts it, for the flame graph and the outline.
import type { Parameters, Question } from "../api";
import { field, filter } from "../state";

/** Rows come in depth-first order, the heaviest child first. The first is the top of the tree. */
export interface Node {
  depth: number;
  function_id: number;
  function: string;
  module: string | null;
  /** The weight of all that lies to its left. */
  offset: number;
  total: number;
  self: number;
  has_children: number;
  /** In the capture that this one is compared with. */
  before: number | null;
  is_match: number;
}

/** `root` is the function ids from the top down, between commas. */
export function treeQuestion(root: string, parameters: Parameters): Question {
  const common = { ...filter.value, root, inverted: field("inverted"), event: field("event") };
  return { path: "tree", parameters: { ...common, ...parameters } };
}

export function pathBelow(path: string, node: Node): string {
  return path ? `${path},${node.function_id}` : `${node.function_id}`;
}
