// Views to choose from, under the headings of their groups.

import { useEffect } from "preact/hooks";
import type { View } from "../session";
import { useSize } from "../ui/canvas";

interface ViewListProps {
  views: View[];
  current?: string;
  describe: (view: View) => { text: string; tip: string };
  choose: (view: View) => void;
}

export function ViewList({ views, current, describe, choose }: ViewListProps) {
  const { ref: list, height } = useSize<HTMLElement>();
  useEffect(() => {
    list.current?.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  }, [current, height]);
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
