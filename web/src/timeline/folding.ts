// Which tracks show at first. A driver may start a thread for every core, and those must not push
// the queues out of sight.
import type { Track } from "./tracks/kind";

const UNFOLDED_THREAD_LIMIT = 4;
const UNFOLDED_CALLER_LIMIT = 8;

export interface Section {
  /** Its name in the address. A title may hold a count, which grows with a live capture. */
  key: string;
  title: string;
  startsFolded: boolean;
  tracks: Track[];
}

function splitProcess(title: string, tracks: Track[]): Section[] {
  const all = new Set(
    tracks.filter(({ kind }) => kind === "calls" || kind === "markers").map(({ tid }) => tid),
  );
  const callers = new Set(
    [...all].slice(0, all.size > UNFOLDED_CALLER_LIMIT ? UNFOLDED_THREAD_LIMIT - 1 : Infinity),
  );
  const others = tracks.filter(({ tid }) => !callers.has(tid));
  const otherCount = new Set(others.map(({ tid }) => tid)).size;
  if (!callers.size || otherCount <= UNFOLDED_THREAD_LIMIT)
    return [{ key: title, title, startsFolded: !callers.size, tracks }];
  return [
    {
      key: title,
      title,
      startsFolded: false,
      tracks: tracks.filter(({ tid }) => callers.has(tid)),
    },
    {
      key: `more of ${title}`,
      title: `${otherCount} more threads of ${title}`,
      startsFolded: true,
      tracks: others,
    },
  ];
}

/** A build or a script may start hundreds of processes. */
function gatherIdle(sections: Section[], idle: Section[]): Section[] {
  if (idle.length <= UNFOLDED_THREAD_LIMIT) return sections;
  const tracks = idle.flatMap(({ tracks }) => tracks);
  const gathered = {
    key: "idle processes",
    title: `${idle.length} processes that made no call`,
    startsFolded: true,
    tracks,
  };
  const isIdle = new Set(idle);
  return sections.flatMap((section) =>
    section === idle[0] ? gathered : isIdle.has(section) ? [] : section,
  );
}

export function sectionsOf(all: Track[]): Section[] {
  const hasQueues = all.some(({ kind }) => kind === "kernels" || kind === "transfers");
  const byTitle = new Map<string, Track[]>();
  // A sensor that read 0 throughout has nothing to draw.
  for (const track of all.filter(({ peak }) => peak !== 0)) {
    const tracks = byTitle.get(track.section) ?? [];
    byTitle.set(track.section, tracks);
    tracks.push(track);
  }
  const sections = [...byTitle].flatMap(([title, tracks]) =>
    hasQueues && tracks[0]?.tid
      ? splitProcess(title, tracks)
      : [{ key: title, title, startsFolded: false, tracks }],
  );
  return gatherIdle(
    sections,
    sections.filter(({ title, startsFolded }) => startsFolded && byTitle.has(title)),
  );
}
