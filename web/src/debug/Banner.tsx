// Where the session stands, and how far its values can be trusted.
import { CloseButton } from "../ui/CloseButton";
import { Prose } from "../ui/Loaded";
import { compareWithDevice, complaint, type Status, stop } from "./session";

const VERDICTS = {
  matches: "Replay · matches the device",
  differs: "Replay · differs from the device",
  unknown: "Replay · not compared with the device",
};

function stateText({ state, is_pausing, kernel }: Status): string {
  if (state === "running") return is_pausing ? "Pausing" : "Running";
  if (state === "kernel") return `In ${kernel}`;
  return { ready: "Not started", host: "Stopped", ended: "Ended" }[state];
}

export function Complaint() {
  const refusal = complaint.value;
  if (!refusal) return null;
  return (
    <div class="complaint" role="alert">
      <span>
        <Prose text={refusal.message} mayNameKernel />
        {refusal.remedy && ". "}
        <Prose text={refusal.remedy ?? ""} />
      </span>
      <CloseButton
        label="Dismiss"
        onClick={() => {
          complaint.value = null;
        }}
      />
    </div>
  );
}

export function Banner({ now }: { now: Status }) {
  const at = stop.value;
  const isBad = ["fault", "crash", "failure"].includes(now.reason);
  const waiting = now.is_pausing ? "It will stop at its next call." : "";
  return (
    <div class="banner" role="status">
      <span class="badge" data-state={isBad ? "bad" : now.state}>
        {stateText(now)}
      </span>
      <p class="message">{now.state === "running" ? waiting : now.message}</p>
      {at?.state === "kernel" && at.agreement === "unknown" && (
        <button type="button" class="link" onClick={compareWithDevice}>
          Compare now
        </button>
      )}
      {at?.state === "kernel" && (
        <span class="badge" data-agreement={at.agreement} data-tip={at.comparison}>
          {VERDICTS[at.agreement]}
        </span>
      )}
    </div>
  );
}
