// The names to the left of the tracks, and the headings across them.
import { chosenThreads, go } from "../state";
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

interface LabelsProps {
  bands: Band[];
  flipped: string[];
  setFlipped: (sections: string[]) => void;
}

export function Labels({ bands, flipped, setFlipped }: LabelsProps) {
  return (
    <>
      {bands.map((band) =>
        band.tracks.length ? (
          <Owner key={band.top} band={band} />
        ) : (
          <button
            key={band.top}
            type="button"
            class="section"
            style={{ top: band.top, height: band.height }}
            aria-expanded={!band.isFolded}
            onClick={() => setFlipped(toggled(flipped, band.title))}
          >
            {band.title}
          </button>
        ),
      )}
    </>
  );
}
