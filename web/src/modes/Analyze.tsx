import type { FunctionComponent } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import {
  type Annotation,
  analysisQuestion,
  type Job,
  JobContext,
  type Subject,
} from "../analyze/analysis";
import { chosenLine, DRAFT_NAME, draft } from "../analyze/draft";
import { Editor } from "../analyze/Editor";
import { Estimate } from "../analyze/Estimate";
import { Graph } from "../analyze/Graph";
import { Instructions } from "../analyze/Instructions";
import { Occupancy } from "../analyze/Occupancy";
import { openFile, type Target, TargetPicker, Toolbar } from "../analyze/Toolbar";
import { ask, type Table, useLoad, useTable } from "../api";
import { field, go } from "../state";
import { Grid } from "../table/Grid";
import { Empty, Loaded, Notes } from "../ui/Loaded";
import { Tabs } from "../ui/Tabs";

const TYPING_PAUSE_MS = 300;

const results: Record<string, FunctionComponent<{ subject: Subject }>> = {
  ISA: ({ subject }) => <Instructions view="isa" subject={subject} />,
  IL: ({ subject }) => <Instructions view="il" subject={subject} />,
  Occupancy,
  Graph,
  Estimate,
};

/** Follows the draft and the settings once typing pauses. */
function useJob(targets: string[]): Job {
  const settings = (["options", "global", "local", "arguments"] as const).map((key) => [
    key,
    field(key),
  ]);
  const wanted = JSON.stringify({ source: draft.value, parameters: Object.fromEntries(settings) });
  const [settled, setSettled] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(wanted), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted]);
  const { source, parameters }: Job = JSON.parse(settled);
  return { source, parameters: { ...parameters, targets: targets.join() } };
}

interface Outcome {
  /** The results ask for this one, which the server has already compiled. */
  job: Job;
  summary: Table<Subject & Record<string, string>>;
  annotations: Annotation[];
  lines: (Subject & { file: string | null; line: number | null })[];
}

async function compile(job: Job): Promise<Outcome> {
  const view = <Shape,>(name: string) => ask<Shape>(analysisQuestion(job, name));
  const [summary, messages, advice, lines] = await Promise.all([
    view<Outcome["summary"]["rows"][number]>("summary"),
    view<Annotation>("messages"),
    view<Annotation>("advice"),
    view<Outcome["lines"][number]>("lines"),
  ]);
  return { job, summary, annotations: [...messages.rows, ...advice.rows], lines: lines.rows };
}

const isInDraft = ({ file }: { file: string | null }) => file?.endsWith(DRAFT_NAME);

function Findings({
  outcome: { summary, annotations },
  subject,
}: {
  outcome: Outcome;
  subject: Subject;
}) {
  const rows = summary.rows.filter(({ kernel }) => kernel === subject.kernel);
  const hasErrors = annotations.some(({ severity }) => severity === "error");
  return (
    <div class="findings">
      {annotations
        .filter(({ kernel }) => !kernel || kernel === subject.kernel)
        .map(({ severity, line, message, targets, ...rest }, index) => (
          <button
            key={index}
            type="button"
            class="sentence"
            onClick={() => {
              chosenLine.value = line && isInDraft(rest) ? { line, by: "results" } : null;
            }}
          >
            <span class="badge" data-severity={severity}>
              {severity}
            </span>{" "}
            {line && (
              <b>
                {isInDraft(rest) ? "Line " : `${rest.file}:`}
                {line}
              </b>
            )}{" "}
            {message} <span class="dim">{targets}</span>
          </button>
        ))}

      {rows.length > 0 && (
        <Grid
          table={{ ...summary, rows }}
          shows={({ name, is_detail }) => !is_detail && name !== "kernel"}
          link={({ target }) => ({
            isCurrent: target === subject.target,
            follow: () => go({ target }),
          })}
        />
      )}
      <Notes
        notes={summary.notes.filter((note) => !hasErrors || !note.includes("did not compile"))}
      />
    </div>
  );
}

function Results({ job, subject, targets }: { job: Job; subject: Subject; targets: Target[] }) {
  const shown = Object.keys(results).find((name) => name === field("result")) ?? "ISA";
  const Result = results[shown] ?? Graph;
  const beside = field("beside");
  return (
    <section class="panels">
      <Tabs
        label="Results"
        tabs={Object.keys(results).map((name) => ({ name, title: name }))}
        current={shown}
        choose={(result) => go({ result })}
      >
        <TargetPicker name="beside" value={beside} targets={targets} />
      </Tabs>
      <JobContext.Provider value={job}>
        <div class="beside sides">
          {(beside && Result !== Estimate ? [subject.target, beside] : [subject.target]).map(
            (target, side, sides) => (
              <div class="stack" key={side}>
                {sides.length > 1 && <h2 class="side-title">{target}</h2>}
                <Result subject={{ ...subject, target }} />
              </div>
            ),
          )}
        </div>
      </JobContext.Provider>
    </section>
  );
}

function Workbench({ targets }: { targets: Target[] }) {
  const usual = targets.filter((each) => each.default && each.available).map((each) => each.target);
  const target = field("target") || usual[0] || "";
  const job = useJob([...new Set([...usual, target, field("beside")])].filter(Boolean));
  const answer = useLoad(JSON.stringify(job), () => compile(job), true);
  const outcome = answer.value;
  const kernels = [...new Set(outcome?.summary.rows.map((row) => row.kernel))];
  const kernel = kernels.find((name) => name === field("kernel")) ?? kernels[0];
  const subject = { kernel: kernel ?? "", target };
  const annotations = useMemo(() => outcome?.annotations.filter(isInDraft) ?? [], [outcome]);
  const tintedLines = useMemo(
    () =>
      (outcome?.lines ?? []).flatMap((row) =>
        row.line && row.kernel === kernel && row.target === target && isInDraft(row)
          ? [row.line]
          : [],
      ),
    [outcome, kernel, target],
  );
  const firstLine = Math.min(...tintedLines);
  // Only for another kernel: typing must not move the view.
  useEffect(() => {
    if (Number.isFinite(firstLine) && field("kernel"))
      chosenLine.value = { line: firstLine, by: "results" };
  }, [kernel]);
  return (
    <section
      class="stack"
      aria-label="Analyze"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        openFile(event.dataTransfer?.files);
      }}
    >
      <Toolbar kernels={kernels} kernel={kernel} targets={targets} target={target} />
      <div class="beside">
        <Editor tintedLines={tintedLines} annotations={annotations} />
        <Loaded answer={answer}>
          {({ job }) =>
            kernel ? (
              <Results job={job} subject={subject} targets={targets} />
            ) : (
              <Empty
                what="No kernel compiled"
                hint="What the compilers said, if anything, is below."
              />
            )
          }
        </Loaded>
      </div>
      {outcome && <Findings outcome={outcome} subject={subject} />}
    </section>
  );
}

export function Analyze() {
  const answer = useTable<Target>({ path: "targets", isSteady: true });
  return <Loaded answer={answer}>{({ rows }) => <Workbench targets={rows} />}</Loaded>;
}
