// Lines of source or machine code, each with its heat.

import { useEffect, useRef } from "preact/hooks";
import { percent } from "../format";
import { Code } from "../ui/words";

export interface Line {
  /** A line number or an address; empty for a heading. */
  mark: string;
  text: string;

  percents: (number | null | undefined)[];
  isCurrent: boolean;
  choose?: () => void;
}

interface ListingProps {
  name: string;
  /** Title and help of each share. The last gives the heat. */
  shares: [string, string][];
  lines: Line[];
  isSource?: boolean;
}

export function Listing({ name, shares, lines, isSource }: ListingProps) {
  const table = useRef<HTMLTableElement>(null);
  const heats = lines.map(({ percents }) => percents.at(-1) ?? 0);
  const peak = Math.max(...heats, Number.MIN_VALUE);
  const current = lines.findIndex(({ isCurrent }) => isCurrent);
  const focus = current < 0 ? heats.indexOf(peak) : current;
  useEffect(() => {
    const row = table.current?.tBodies[0]?.rows[focus];
    const scroller = table.current?.parentElement;
    if (!row || !scroller) return;
    const top = row.offsetTop - scroller.scrollTop;
    if (top < 30 || top > scroller.clientHeight - 30)
      scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
  }, [focus]);
  return (
    <table class="grid listing" ref={table} aria-label={name}>
      <thead>
        <tr>
          {shares.map(([title, help]) => (
            <th key={title} data-tip={help}>
              {title}
            </th>
          ))}
          <th />
          <th class="text">{name}</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line, index) => (
          <tr
            key={index}
            class={line.mark ? "linked" : "subheading"}
            aria-current={line.isCurrent}
            onClick={line.choose}
            style={{ "--warmth": `${45 * Math.sqrt((heats[index] ?? 0) / peak)}%` }}
          >
            {shares.map(([title], share) => {
              const value = line.percents[share];
              return (
                <td key={title} class="heat">
                  {value ? percent(value) : ""}
                </td>
              );
            })}
            <td class="dim">{line.mark}</td>
            <td class="code">{isSource && line.mark ? <Code text={line.text} /> : line.text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
