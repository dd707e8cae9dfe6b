import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ask, useLoad, useTable } from "../api";
import { type Shortcut, useShortcuts } from "../keys";
import type { Run } from "../session";
import { chosenRange, field, go } from "../state";

import { usePaint, useSize } from "../ui/canvas";
import { Empty, Loaded } from "../ui/Loaded";
import { flip, flippedSections, Labels } from "./Labels";
import { type Band, layOut } from "./layout";
import { paintScene, type Scene } from "./paint";
import { anchor, pointerHandlers, shownRange } from "./pointer";
import { Search } from "./Search";
import { Ruler, Strip } from "./Strip";
import { type Selection, wantedTrack } from "./selection";
import type { Bucket, Track } from "./tracks/kind";
import { captureEnd, pan, Scale, show, viewport, whole, zoom } from "./viewport";

const shortcuts: Shortcut[] = [
  {
    keys: ["w", "s"],
    help: "Zoom in or out",
    act: (index) => zoom(index ? 1.25 : 0.8, anchor.share),
  },
  { keys: ["a", "d"], help: "Pan left or right", act: (index) => pan(index ? 0.1 : -0.1) },
  { keys: ["f"], help: "Fit the chosen range", act: () => show(chosenRange.value ?? whole.value) },
  { keys: ["0"], help: "Show the whole capture", act: () => show(whole.value) },
  {
    keys: ["Escape"],
    help: "Drop the selection, then the range and the search",
    act: () => go(field("selected") ? { selected: null } : { range: null, search: null }),
  },
];

/** One bucket a pixel for the tracks in sight. The server spells each name out only once. */
function useBuckets(bands: Band[], { range, width }: Scale) {
  const tracks = bands.flatMap((band) => band.tracks.map(({ track }) => track.id)).join();
  const parameters = { tracks, ...range, width, name: field("search") };
  return useLoad(tracks && width ? JSON.stringify(parameters) : null, async () => {
    const { rows } = await ask<Bucket & { name_id: number }>({ path: "spans", parameters });
    const names = new Map<number, string>();
    for (const row of rows) {
      row.name ??= names.get(row.name_id) ?? "";
      names.set(row.name_id, row.name);
    }
    return rows;
  });
}

interface TimelineProps {
  run: Run;
  height?: number;
  selection?: Selection;
}

export function Timeline({ run, height, selection }: TimelineProps) {
  useLayoutEffect(() => {
    captureEnd.value = run.end_ns;
  }, [run]);
  useShortcuts(shortcuts);
  const tracks = useTable<Track>({ path: "tracks" });
  const flipped = flippedSections.value;
  const [scrollTop, setScrollTop] = useState(0);
  const scroller = useSize<HTMLDivElement>();
  const canvas = useSize<HTMLCanvasElement>();
  const layout = useMemo(() => layOut(tracks.value?.rows ?? [], flipped), [tracks.value, flipped]);
  const bands = layout.bands.filter(
    ({ top, height }) => top + height > scrollTop && top < scrollTop + scroller.height,
  );
  const scale = new Scale(viewport.value, canvas.width);
  const buckets = useBuckets(bands, scale);
  const scene: Scene = {
    scale,
    layout,
    bands,
    scrollTop,
    selection,
    height: scroller.height,
    buckets: buckets.value ?? [],
    range: shownRange.value,
  };
  usePaint(canvas.ref, (pen) => paintScene(pen, scene));
  const wanted = layout.byId.get(wantedTrack.value?.id ?? -1);
  const foldedOver = layout.foldedIn.get(wantedTrack.value?.id ?? -1);
  useEffect(() => {
    if (foldedOver) flip(foldedOver);
  }, [foldedOver]);
  useEffect(() => {
    if (!wanted) return;
    const lowest = wanted.top + wanted.height - scroller.height + 8;
    scroller.ref.current?.scrollTo(0, Math.min(Math.max(scrollTop, lowest), wanted.top));
    wantedTrack.value = null;
  });
  return (
    <section
      class={`timeline ${field("folded") ? "folded" : height ? "" : "fitted"}`}
      style={{ height }}
      aria-label="Timeline"
      aria-busy={tracks.isLoading || buckets.isLoading}
    >
      <div class="timeline-head">
        <div class="corner">
          <Search />
          <div class="legend">
            <span class="host">Host</span>
            <span class="device">Device</span>
          </div>
        </div>
        <Strip
          label="Host and device activity over the whole capture"
          capture={field("capture")}
          whole={whole.value}
          width={canvas.width}
          field="range"
          range={chosenRange.value}
          view={viewport.value}
        />
        <Ruler scale={scale} />
      </div>
      <div
        class="tracks"
        ref={scroller.ref}
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
      >
        <div class="tracks-extent" style={{ height: layout.height }}>
          <canvas
            ref={canvas.ref}
            style={{ height: Math.min(scroller.height, layout.height) }}
            aria-label="Tracks"
            {...pointerHandlers(scene)}
          />
          <Labels bands={bands} />
        </div>
        <Loaded answer={{ ...tracks, refusal: tracks.refusal ?? buckets.refusal }}>
          {({ rows }) =>
            !rows.length && (
              <Empty
                what="Nothing on the timeline"
                hint="This capture has no calls, samples or readings."
              />
            )
          }
        </Loaded>
      </div>
    </section>
  );
}
