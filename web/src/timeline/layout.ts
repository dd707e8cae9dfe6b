// Stacks the tracks under their sections' headings.
import { trackKinds } from "./tracks";
import type { Box, Track, TrackKind } from "./tracks/kind";
import type { Scale } from "./viewport";

const HEADING_HEIGHT = 22;
const OWNER_GAP = 3;
const LEAST_OWNER_HEIGHT = 20;

export interface PlacedTrack {
  track: Track;
  kind: TrackKind;
  top: number;
  height: number;
}

/** A section's heading, or one owner with all its tracks. */
export interface Band {
  title: string;
  top: number;
  height: number;
  tracks: PlacedTrack[];
}

export interface Layout {
  bands: Band[];
  byId: Map<number, PlacedTrack>;
  height: number;
}

function endOf(bands: Band[]): number {
  const last = bands.at(-1);
  return last ? last.top + last.height : 0;
}

export function layOut(all: Track[], collapsed: string[]): Layout {
  // A sensor that read 0 throughout has nothing to draw.
  const tracks = all.filter(({ peak }) => peak !== 0);
  const bands: Band[] = [];
  const byId = new Map<number, PlacedTrack>();
  const addBand = (title: string, height: number) =>
    bands.push({ title, top: endOf(bands), height, tracks: [] });
  tracks.forEach((track, index) => {
    const before = tracks[index - 1];
    const kind = trackKinds[track.kind];
    const startsSection = track.section !== before?.section;
    if (startsSection) addBand(track.section, HEADING_HEIGHT);
    if (!kind || collapsed.includes(track.section)) return;
    if (startsSection || track.owner !== before?.owner || track.tid !== before.tid)
      addBand(track.owner, 0);
    const band = bands.at(-1) as Band;
    const above = band.tracks.at(-1);
    const top = above ? above.top + above.height : band.top + OWNER_GAP;
    const placed = { track, kind, top, height: kind.laneHeight * track.lanes };
    band.tracks.push(placed);
    band.height = Math.max(top + placed.height - band.top, LEAST_OWNER_HEIGHT) + OWNER_GAP;
    byId.set(track.id, placed);
  });
  return { bands, byId, height: endOf(bands) };
}

export interface Place {
  track: number;
  lane: number;
  start_ns: number;
  end_ns: number;
}

/** On whole pixels, so that neighbours meet without a seam, and at least one wide. */
export function boxOf(place: Place, { top, kind }: PlacedTrack, scale: Scale): Box {
  const x = Math.floor(scale.x(place.start_ns));
  const width = Math.max(1, Math.floor(scale.x(place.end_ns)) - x);
  return { x, y: top + place.lane * kind.laneHeight + 1, width, height: kind.laneHeight - 2 };
}
