// Views to choose from, under the headings of their groups.
import { useEffect, useRef } from "preact/hooks";
import type { View } from "../session";

interface ViewListProps {
  views: View[];
  current?: string;
  describe: (view: View) => { text: string; tip: string };
  choose: (view: View) => void;
}

export function ViewList({ views, current, describe, choose }: ViewListProps) {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    list.current?.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  }, [current]);
  const hasGroups = new Set(views.map(({ group }) => group)).size > 1;
  return (
    <nav class="list" aria-label="Tables" ref={list}>
      {views.map((view, index) => [
        hasGroups && view.group !== views[index - 1]?.group && (
          <h2 key={view.group}>{view.group}</h2>
        ),
        <button
          key={view.name}
          type="button"
          aria-current={view.name === current}
          data-tip={describe(view).tip}
          onClick={() => choose(view)}
        >
          {describe(view).text}
        </button>,
      ])}
    </nav>
  );
}
