import { Fragment } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { shortcuts, useShortcuts } from "../keys";
import { field } from "../state";
import { CloseButton } from "./CloseButton";

const GESTURES = [
  ["Wheel", "Zoom the timeline; over the names, scroll it"],
  ["Shift + drag", "Pan"],
  ["Drag", "Measure, and choose the range that the panels obey"],
  ["Click", "Select a call or command; on a name, choose the thread"],
  ["Double click", "Zoom to what is under the pointer"],
];

const DEBUG_GESTURES = [
  ["Click", "On a line number, set a breakpoint; on a cell, select it"],
  ["Shift + click", "On a line number, set a breakpoint with a condition"],
  ["Hover", "Over a name or a selection in the source, show its value"],
  ["Wheel, drag", "Zoom and pan a picture"],
];

function keyName(key: string): string {
  return /^[A-Z]$/.test(key) ? `Shift + ${key}` : key.length > 1 ? key : key.toUpperCase();
}

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  useShortcuts(
    useMemo(
      () => [{ keys: ["?"], help: "This sheet", act: () => dialog.current?.showModal() }],
      [],
    ),
  );
  const entries = [
    ...shortcuts.value.map(({ keys, help }) => ({ keys: keys.map(keyName), help })),
    ...(field("mode") === "debug" ? DEBUG_GESTURES : GESTURES).map(([gesture, help]) => ({
      keys: [gesture],
      help,
    })),
  ];
  return (
    <>
      <button
        type="button"
        class="icon"
        aria-label="Keyboard and mouse"
        data-tip="Keyboard and mouse"
        onClick={() => dialog.current?.showModal()}
      >
        ?
      </button>
      <dialog ref={dialog} class="help" aria-label="Keyboard and mouse">
        <div class="heading">
          <h2>Keyboard and mouse</h2>
          <CloseButton label="Close" onClick={() => dialog.current?.close()} />
        </div>
        <dl>
          {entries.map(({ keys, help }) => (
            <Fragment key={help}>
              <dt>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{help}</dd>
            </Fragment>
          ))}
        </dl>
      </dialog>
    </>
  );
}
