// The call tree as the server cuts it, for the flame graph and the outline.
import type { Parameters, Question } from "../api";
import { count, duration } from "../format";
import { field, filter } from "../state";

/** Rows come depth first, the heaviest child first. */
export interface Node {
  depth: number;
  function_id: number;
  function: string;
  module: string | null;
  /** The weight of all that lies to its left. */
  offset: number;
  total: number;
  self: number;
  samples: number;
  percent: number | null;
  is_time: number;
  has_children: number;
  /** The total in the capture that this one is compared with. */
  before: number | null;
  is_match: number;
}

/** A path is the function ids from the top of the tree down, between commas. */
export function treeQuestion(path: string, parameters: Parameters): Question {
  const common = { ...filter.value, root: path, inverted: field("inverted") };
  return { path: "tree", parameters: { ...common, ...parameters } };
}

export function pathBelow(path: string, node: Node): string {
  return path ? `${path},${node.function_id}` : `${node.function_id}`;
}

export function weightText(node: Node, weight: number): string {
  return node.is_time ? duration(weight) : count(weight);
}
