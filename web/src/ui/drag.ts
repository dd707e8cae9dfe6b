interface Gesture {
  move: (event: PointerEvent) => void;
  end?: (event: PointerEvent) => void;
  /** Instead of both, where the pointer hardly moved. */
  click?: () => void;
}

const SLACK = 3;

/** Follows the pointer from a press until its release. */
export function drag(press: PointerEvent, { move, end, click }: Gesture) {
  const listening = new AbortController();
  const { signal } = listening;
  let hasMoved = false;
  function follow(event: PointerEvent) {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK;
    if (hasMoved) move(event);
  }
  function finish(event: PointerEvent) {
    listening.abort();
    if (hasMoved) end?.(event);
    else click?.();
  }
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", finish, { signal });
  addEventListener("pointercancel", finish, { signal });
}
