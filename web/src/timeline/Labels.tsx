// The names to the left of the tracks, and the headings across them.
import { computed } from "@preact/signals";
import { adjust, chosenThreads, field, go } from "../state";
import type { Band } from "./layout";

function toggled(list: string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}

function Owner({ band }: { band: Band }) {
  const tid = band.tracks[0]?.track.tid;
  const chosen = chosenThreads.value;
  return (
    <div class="owner" style={{ top: band.top, height: band.height }}>
      {tid ? (
        <button
          type="button"
          aria-pressed={chosen.includes(`${tid}`)}
          data-tip={`${band.title}, thread ${tid}\nClick to have the panels obey it`}
          onClick={() => go({ threads: toggled(chosen, `${tid}`).join(), page: null })}
        >
          {band.title} <span class="dim">{tid}</span>
        </button>
      ) : (
        <div data-tip={band.title}>{band.title}</div>
      )}
      <ul>
        {band.tracks.map(({ track, kind, height }) => (
          <li
            key={track.id}
            data-tip={kind.help}
            style={{ height, lineHeight: `${kind.laneHeight}px` }}
          >
            {kind.caption(track)}
          </li>
        ))}
      </ul>
    </div>
  );
}

export const flippedSections = computed(() => field("flipped").split("\0").filter(Boolean));

export function flip(key: string) {
  adjust({ flipped: toggled(flippedSections.value, key).join("\0") });
}

function Label({ band }: { band: Band }) {
  const { fold, title, top, height } = band;
  if (!fold) return <Owner band={band} />;
  return (
    <button
      type="button"
      class="section"
      style={{ top, height }}
      aria-expanded={!fold.isFolded}
      onClick={() => flip(fold.key)}
    >
      {title}
    </button>
  );
}

export function Labels({ bands }: { bands: Band[] }) {
  return (
    <>
      {bands.map((band) => (
        <Label key={band.top} band={band} />
      ))}
    </>
  );
}
