// What the server offers: its captures and its views.
import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { ask, useLoad } from "./api";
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
  return useLoad<Session>("session", async () => ({
    captures: (await ask<Capture>({ path: "captures" })).rows,
    views: (await ask<View>({ path: "views" })).rows,
  }));
}

export interface Run {
  command: string | null;
  end_ns: number;
  is_whole: number;
  size_bytes: number;
  has_samples: number;
  has_calls: number;
}

const FOLLOW_INTERVAL_MS = 500;

/** Describes the open capture, and follows it for as long as a recorder may be writing to it. */
export function useRun() {
  const answer = useLoad(field("capture") ? "run" : null, async () => {
    const [run] = (await ask<Run>({ path: "run" })).rows;
    return run as Run;
  });
  const run = answer.value;
  useEffect(() => {
    if (!run || run.is_whole) return;
    // Every step rebuilds what is derived, so a large capture is followed at a slower pace.
    const timer = setInterval(
      async () => {
        const now = await ask<Run>({ path: "run" }).catch(() => undefined);
        if (now?.rows[0]?.size_bytes !== run.size_bytes) generation.value++;
      },
      FOLLOW_INTERVAL_MS + run.size_bytes / 10_000,
    );
    return () => clearInterval(timer);
  }, [run]);
  return answer;
}
