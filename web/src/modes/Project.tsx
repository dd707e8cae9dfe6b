import { useTable } from "../api";
import { Recording } from "../project/Recording";
import { type Setting, Settings } from "../project/Settings";
import { generation } from "../state";
import { Loaded } from "../ui/Loaded";
import { CaptureList } from "./Welcome";

export function Project() {
  return (
    <Loaded answer={useTable<Setting>({ path: "project" })}>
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
