import { useTable } from "../api";
import { Recording } from "../project/Recording";
import { type Setting, Settings } from "../project/Settings";
import { generation } from "../state";
import { Loaded } from "../ui/Loaded";
import { CaptureList } from "./Welcome";

function NoProject() {
  return (
    <div class="sheet">
      <div class="welcome">
        <h1>The same run, again and again</h1>
        <p>
          A project keeps a program's command and settings in <code>hetscope.ini</code>, and records
          or debugs it from this page. This opens the folder's project, or makes one:
        </p>
        <pre>hetscope view --project</pre>
      </div>
    </div>
  );
}

export function Project() {
  const answer = useTable<Setting>({ path: "project" });
  if (answer.refusal?.message === "no project is open") return <NoProject />;
  return (
    <Loaded answer={answer}>
      {({ rows }) => (
        <div class="project">
          <div class="sheet">
            <Recording hasCommand={rows.some(({ key, value }) => key === "command" && value)} />
            <h2>Captures</h2>
            <CaptureList />
          </div>
          <div class="sheet">
            <Settings settings={rows} onSaved={() => generation.value++} />
          </div>
        </div>
      )}
    </Loaded>
  );
}
