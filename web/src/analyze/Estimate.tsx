import { useContext } from "preact/hooks";
import { useTable } from "../api";
import { field } from "../state";
import { Grid } from "../table/Grid";
import { Loaded, Prose } from "../ui/Loaded";
import { analysisQuestion, JobContext, type Subject } from "./analysis";

export function Estimate({ subject: { kernel, target } }: { subject: Subject }) {
  const answer = useTable(analysisQuestion(useContext(JobContext), "estimate", { kernel }));
  return (
    <div class="scroller">
      <Loaded answer={answer}>
        {(table) => (
          <>
            <Grid
              table={table}
              link={() => null}
              shows={({ name, is_detail }) => !is_detail && name !== "kernel"}
            />
            <p class="aside">
              {!field("global") && "For a time, give the global size above. "}Assumed for {target}:{" "}
              <Prose
                mayNameKernel
                text={`${table.rows.find((row) => row.target === target)?.assumptions ?? "nothing"}`}
              />
              .
            </p>
          </>
        )}
      </Loaded>
    </div>
  );
}
