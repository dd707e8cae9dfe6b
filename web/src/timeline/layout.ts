// Stacks the tracks under their sections' headings.
import { sectionsOf } from "./folding";
import { trackKind } from "./tracks";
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
  /** Of a heading. */
  fold?: { key: string; isFolded: boolean };
}

export interface Layout {
  bands: Band[];
  byId: Map<number, PlacedTrack>;
  /** The key of the section, for each track that is folded away. */
  foldedIn: Map<number, string>;
  height: number;
}

function endOf(bands: Band[]): number {
  const last = bands.at(-1);
  return last ? last.top + last.height : 0;
}

function addTrack(bands: Band[], track: Track, kind: TrackKind): PlacedTrack {
  const before = bands.at(-1)?.tracks.at(-1);
  const isSameOwner = before?.track.owner === track.owner && before.track.tid === track.tid;
  if (!isSameOwner) bands.push({ title: track.owner, top: endOf(bands), height: 0, tracks: [] });
  const band = bands.at(-1) as Band;
  const top = isSameOwner ? before.top + before.height : band.top + OWNER_GAP;
  const placed = { track, kind, top, height: kind.laneHeight * track.lanes };
  band.tracks.push(placed);
  band.height = Math.max(top + placed.height - band.top, LEAST_OWNER_HEIGHT) + OWNER_GAP;
  return placed;
}

/** `flipped` holds the keys of the sections that the user has folded or unfolded. */
export function layOut(all: Track[], flipped: string[]): Layout {
  const bands: Band[] = [];
  const byId = new Map<number, PlacedTrack>();
  const foldedIn = new Map<number, string>();
  for (const { key, title, startsFolded, tracks } of sectionsOf(all)) {
    const isFolded = startsFolded !== flipped.includes(key);
    bands.push({
      title,
      top: endOf(bands),
      height: HEADING_HEIGHT,
      tracks: [],
      fold: { key, isFolded },
    });
    for (const track of tracks)
      if (isFolded) foldedIn.set(track.id, key);
      else byId.set(track.id, addTrack(bands, track, trackKind(track.kind)));
  }
  return { bands, byId, foldedIn, height: endOf(bands) };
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
