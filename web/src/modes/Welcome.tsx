import { useState } from "preact/hooks";
import { ask, type Refusal } from "../api";
import { bytes } from "../format";
import { type Capture, useSession } from "../session";
import { openCapture } from "../state";
import { Problem } from "../ui/Loaded";

function CaptureButton({ capture }: { capture: Capture }) {
  const modified = new Date((capture.modified_seconds ?? 0) * 1000);
  return (
    <button type="button" class="choice" onClick={() => openCapture(capture.id)}>
      <b>{capture.path}</b>
      <span>{bytes(capture.size_bytes ?? 0)}</span>
      <span>{modified.toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</span>
    </button>
  );
}

/** The newest first. */
export function CaptureList() {
  const captures = useSession()
    .captures.filter((capture) => capture.size_bytes !== null)
    .sort(
      (first, second) =>
        (second.modified_seconds ?? 0) - (first.modified_seconds ?? 0) || second.id - first.id,
    );
  return captures.length ? (
    <div class="choices">
      {captures.map((capture) => (
        <CaptureButton key={capture.id} capture={capture} />
      ))}
    </div>
  ) : (
    <p class="dim">There are none yet.</p>
  );
}

function SampleButton({ name, title, help }: { name: string; title: string; help: string }) {
  const [isRecording, setRecording] = useState(false);
  const [refusal, setRefusal] = useState<Refusal>();
  function record() {
    setRecording(true);
    ask<{ id: number }>({ path: "sample", parameters: { name }, body: "" })
      .then(({ rows }) => openCapture(rows[0]?.id ?? null), setRefusal)
      .finally(() => setRecording(false));
  }
  return (
    <>
      <button type="button" class="choice" disabled={isRecording} onClick={record}>
        <b>{title}</b>
        <span>{isRecording ? "Recording…" : help}</span>
      </button>
      {refusal && <Problem refusal={refusal} />}
    </>
  );
}

export function Welcome() {
  return (
    <div class="sheet">
      <div class="welcome">
        <h1>Where does the time go?</h1>
        <p>Record any program, with no rebuild, and watch it here as it runs:</p>
        <pre>hetscope record --view -- ./program</pre>
        <h2>
          {useSession().captures.some(({ is_named }) => is_named)
            ? "Captures"
            : "Captures in this folder"}
        </h2>
        <CaptureList />
        <h2>Samples</h2>
        <SampleButton
          name="matmul"
          title="Matrix multiply"
          help="Record its two OpenCL kernels into this folder"
        />
        <SampleButton
          name="teapot"
          title="Teapot"
          help="Record smoke that OpenCL simulates and OpenGL draws"
        />
      </div>
    </div>
  );
}
