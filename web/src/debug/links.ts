// Where things lead in the Debug mode.
import { signal } from "@preact/signals";
import type { Row } from "../api";
import { type Change, FRESH_TABLE, go } from "../state";
import type { Link } from "../table/links";
import { act, eachStop } from "./session";

export interface Place {
  file: string;
  line: number | null;
}

/** What the user has asked to see. It gives way to the next stop. */
export const visited = signal<(Place & { stamp: string }) | null>(null);

export function visit(place: Place) {
  visited.value = { file: place.file, line: place.line, stamp: eachStop.peek() };
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function openTool(tool: string, change: Change = {}) {
  go({ ...FRESH_TABLE, tool, subject: null, ...change });
}

export function hasContents(object: string): boolean {
  return /^(Buffer|Image|Svm|Texture|Framebuffer|Renderbuffer)/i.test(object.replace(/^GL/i, ""));
}

/** Told by the names of a row's columns, so that a new view links with no code here. */
export function debugLinkOf(row: Row): Link | null {
  const to = (follow: () => void) => ({ isCurrent: false, follow });
  const { object, file, line, number } = row;
  if (typeof object === "string" && hasContents(object))
    return to(() => openTool("contents", { subject: object }));
  if ("dispatch" in row && number !== undefined) return to(() => act("dispatch", { id: number }));
  if (typeof file === "string") return to(() => visit({ file, line: Number(line) || null }));
  return null;
}
