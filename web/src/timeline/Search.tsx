// Finds spans by name. The timeline dims all others.
import { useMemo, useRef, useState } from "preact/hooks";
import { ask } from "../api";
import { useShortcuts } from "../keys";
import { adjust, field } from "../state";
import type { Place } from "./layout";
import { revealPlace } from "./selection";
import { viewport } from "./viewport";

interface Match extends Place {
  subject: string | null;
  id: number;
}

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const last = useRef<Match>();
  const [missing, setMissing] = useState<string>();
  const step = useMemo(() => {
    async function find(isBackward: boolean) {
      const name = field("search");
      if (!name) return;
      const direction = isBackward ? -1 : 1;
      const at = last.current ? last.current.start_ns + direction : viewport.value.from;
      const parameters = { name, at: Math.max(0, at), backward: Number(isBackward) };
      const answer = await ask<Match>({ path: "search", parameters }).catch(() => undefined);
      if (name !== field("search")) return;
      const match = answer?.rows[0];
      last.current = match;
      setMissing(match ? undefined : name);
      if (match) revealPlace(match, match.subject && `${match.subject}:${match.id}`);
    }
    // Each step sets out from the match of the one before.
    let latest = Promise.resolve();
    return (isBackward: boolean) => {
      latest = latest.then(() => find(isBackward));
    };
  }, []);
  useShortcuts(
    useMemo(
      () => [
        { keys: ["/"], help: "Search the timeline", act: () => input.current?.select() },
        {
          keys: ["n", "N"],
          help: "Next or previous match",
          act: (index: number) => step(index === 1),
        },
      ],
      [step],
    ),
  );
  return (
    <div class="search">
      <input
        ref={input}
        type="search"
        placeholder="Search"
        aria-label="Search the timeline"
        aria-invalid={missing === field("search")}
        value={field("search")}
        onInput={(event) => {
          last.current = undefined;
          adjust({ search: event.currentTarget.value });
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter") step(event.shiftKey);
          if (event.key === "Escape") event.currentTarget.blur();
        }}
      />
      <button type="button" class="icon" aria-label="Previous match" onClick={() => step(true)}>
        ‹
      </button>
      <button type="button" class="icon" aria-label="Next match" onClick={() => step(false)}>
        ›
      </button>
    </div>
  );
}
