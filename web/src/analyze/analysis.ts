// Views of the draft. The server compiles it once for all of them.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Parameters, type Question, type Row, useTable } from "../api";

export interface Job {
  source: string;
  parameters: Parameters;
}

export const JobContext = createContext<Job>({ source: "", parameters: {} });

export function analysisQuestion(job: Job, view: string, parameters: Parameters = {}): Question {
  const all = { ...job.parameters, view, ...parameters };
  return { path: "analysis", body: job.source, parameters: all, isSteady: true };
}

export interface Subject {
  kernel: string;
  target: string;
}

/** The rows of one kernel on one target. */
export function useSubjectRows<Shape = Row>(
  view: string,
  { kernel, target }: Subject,
  limit?: number,
) {
  return useTable<Shape>(
    analysisQuestion(useContext(JobContext), view, {
      kernel,
      find: target,
      find_in: "target",
      limit,
    }),
  );
}

/** A compiler's message or a piece of advice. */
export interface Annotation {
  kernel: string | null;
  targets: string;
  severity: string;
  file: string | null;
  line: number | null;
  column: number | null;
  message: string;
}
