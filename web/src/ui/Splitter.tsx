import { drag } from "./drag";

const KEY_STEPS: Record<string, number> = { ArrowUp: -24, ArrowDown: 24 };

/** Sets the height of the element before it. A double click gives the choice back. */
export function Splitter({ onResize }: { onResize: (height?: number) => void }) {
  const heightAbove = (bar: Element) => bar.previousElementSibling?.clientHeight ?? 0;
  return (
    <button
      type="button"
      class="splitter"
      aria-label="Resize the part above with the arrow keys"
      onPointerDown={(event) => {
        const offset = heightAbove(event.currentTarget) - event.clientY;
        drag(event, { move: ({ clientY }) => onResize(offset + clientY) });
      }}
      onKeyDown={({ key, currentTarget }) => {
        if (KEY_STEPS[key]) onResize(heightAbove(currentTarget) + KEY_STEPS[key]);
      }}
      onDblClick={() => onResize()}
    />
  );
}
