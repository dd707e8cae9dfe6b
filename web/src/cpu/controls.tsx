// Choices that the CPU panels share.
import { useTable } from "../api";
import { field, go } from "../state";

/** Shows only where several events were sampled. */
export function EventPicker() {
  const question = { path: "view", parameters: { view: "events" } };
  const rows = useTable<{ event: string; samples: number }>(question).value?.rows ?? [];
  const events = rows.filter(({ samples }) => samples).map(({ event }) => event);
  if (events.length < 2) return null;
  return (
    <select
      aria-label="Event"
      value={field("event") || events[0]}
      onChange={({ currentTarget }) => go({ event: currentTarget.value })}
    >
      {events.map((event) => (
        <option key={event}>{event}</option>
      ))}
    </select>
  );
}

export function InvertButton() {
  const isInverted = field("inverted") !== "";
  return (
    <button
      type="button"
      class="plain"
      aria-pressed={isInverted}
      data-tip="Start from where the samples fell, and go out to the callers"
      onClick={() => go({ inverted: isInverted ? null : 1, root: null })}
    >
      Invert
    </button>
  );
}
