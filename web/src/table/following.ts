// The tables of calls and of commands turn to the page that holds the selected one.
import { useEffect, useRef } from "preact/hooks";
import { ask } from "../api";
import { adjust, field, filter, openPanel, rangeText } from "../state";
import { viewport } from "../timeline/viewport";

export const PAGE_ROWS = 200;

/** Undefined where the chosen range and threads leave it out, or it is too far down. */
async function pageOf(view: string, id: string): Promise<number | undefined> {
  const parameters = { view, id, ...filter.value };
  const answer = await ask<{ position: number }>({ path: "position", parameters }).catch(() => {});
  const position = answer?.rows[0]?.position;
  return position === undefined ? undefined : Math.floor(position / PAGE_ROWS);
}

export function useFollowedSelection(view: string) {
  const selected = field("selected");
  const isFirstLook = useRef(true);
  useEffect(() => {
    // A reload, or Back, brings the page that the user had turned to.
    const hasPage = isFirstLook.current && field("page");
    isFirstLook.current = false;
    const [subject, id = ""] = selected.split(":");
    if (subject !== view || hasPage || field("sort") || field("find")) return;
    let isWanted = true;
    const shown = field("page");
    pageOf(view, id).then((page) => {
      if (isWanted && page !== undefined && field("page") === shown) adjust({ page: page || null });
    });
    return () => {
      isWanted = false;
    };
  }, [view, selected]);
}

export async function showInTable(view: string, id: string) {
  const page = await pageOf(view, id);
  const narrowed = page === undefined && { range: rangeText(viewport.value), threads: null };
  const change = { selected: `${view}:${id}`, page: page || null, ...narrowed };
  if (view === "calls") openPanel("calls", change);
  else openPanel("tables", { ...change, table: view });
}
