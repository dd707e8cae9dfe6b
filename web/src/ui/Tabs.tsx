// A row of tabs. Those that do not fit go into a menu at its end.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useSize } from "./canvas";

interface Tab {
  name: string;
  title: string;
}

interface TabsProps {
  label: string;
  tabs: Tab[];
  current?: string;
  choose: (name: string) => void;
  /** Stands at the far end. */
  children?: ComponentChildren;
}

export function Tabs({ label, tabs, current, choose, children }: TabsProps) {
  const { ref } = useSize<HTMLDivElement>();
  const [fitting, setFitting] = useState(Infinity);
  // Those that do not fit wrap onto a line that is out of sight.
  useLayoutEffect(() => {
    const tops = [...(ref.current?.children ?? [])].map((tab) => (tab as HTMLElement).offsetTop);
    setFitting(tops.filter((top) => top === tops[0]).length);
  });
  const rest = tabs.slice(fitting);
  const chosen = rest.find(({ name }) => name === current);
  return (
    <nav class="tabs" aria-label={label}>
      <div class="tab-row" ref={ref}>
        {tabs.map(({ name, title }, index) => (
          <button
            key={name}
            type="button"
            class={index < fitting ? "" : "unseen"}
            aria-current={name === current}
            onClick={() => choose(name)}
          >
            {title}
          </button>
        ))}
      </div>
      {rest.length > 0 && (
        <select
          class="more"
          aria-label="More panels"
          aria-current={chosen !== undefined}
          value={chosen?.name ?? ""}
          onChange={({ currentTarget }) => choose(currentTarget.value)}
        >
          <option value="" disabled hidden>
            {rest.length} more
          </option>
          {rest.map(({ name, title }) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      )}
      {children}
    </nav>
  );
}
