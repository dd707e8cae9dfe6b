// What the server offers: its captures and its views.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { type Answer, ask, useLoad } from "./api";
import { field, generation } from "./state";

export interface Capture {
  id: number;
  path: string;
  size_bytes: number | null;
  modified_seconds: number | null;
  /** 0 where the server only found it in its folder. */
  is_named: number;
}

export interface View {
  name: string;
  group: string;
  summary: string;
  table_name: string;
  column_names: string;
}

export interface Session {
  captures: Capture[];
  views: View[];
}

export const SessionContext = createContext<Session>({ captures: [], views: [] });

export function useSession(): Session {
  return useContext(SessionContext);
}

export function useSessionLoad() {
  return useLoad<Session>("session", async () => {
    const [captures, views] = await Promise.all([
      ask<Capture>({ path: "captures" }),
      ask<View>({ path: "views" }),
    ]);
    return { captures: captures.rows, views: views.rows };
  });
}

export interface Run {
  command: string | null;
  end_ns: number;
  is_whole: number;
  size_bytes: number;
  has_samples: number;
  has_power: number;
  has_counters: number;
  has_opengl: number;
  has_line_counts: number;
  has_faults: number;
  has_calls: number;
  has_ranks: number;
  has_snapshots: number;
}

const FOLLOW_INTERVAL_MS = 500;

async function askRun(): Promise<Run> {
  return (await ask<Run>({ path: "run" })).rows[0] as Run;
}

/** Describes the open capture, and follows it for as long as a recorder may be writing to it. */
export function useRun(): Answer<Run> {
  const capture = field("capture");
  const { value, refusal, isLoading } = useLoad(capture ? "run" : null, async () => ({
    capture,
    run: await askRun(),
  }));
  // While a capture grows the last answer stays, but that of another capture must not.
  const run = value?.capture === capture ? value.run : undefined;
  const [lookCount, setLookCount] = useState(0);
  useEffect(() => {
    if (!run || run.is_whole) return;
    async function look({ size_bytes }: Run) {
      await ask({ path: "follow", body: "" });
      if ((await askRun()).size_bytes === size_bytes) setLookCount(lookCount + 1);
      else generation.value++;
    }
    // Every step rebuilds what is derived, so a large capture is followed at a slower pace. Where
    // the server has gone, the last picture stays.
    const timer = setTimeout(
      () => look(run).catch(() => {}),
      FOLLOW_INTERVAL_MS + run.size_bytes / 5000,
    );
    return () => clearTimeout(timer);
  }, [run, lookCount]);
  return { value: run, refusal: isLoading ? undefined : refusal, isLoading };
}
