// Keyboard shortcuts. Each is declared where it acts, and the `?` sheet lists those in force.
import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

export interface Shortcut {
  keys: string[];
  help: string;
  /** Gets the index of the key among `keys`. */
  act: (index: number) => void;
}

export const shortcuts = signal<Shortcut[]>([]);

/** Pass the same array on every render. */
export function useShortcuts(own: Shortcut[]) {
  useLayoutEffect(() => {
    shortcuts.value = [...shortcuts.peek(), ...own];
    return () => {
      shortcuts.value = shortcuts.peek().filter((shortcut) => !own.includes(shortcut));
    };
  }, [own]);
}

/** A function key is named with its modifiers, as "Ctrl + Shift + F11", and works in fields too. */
function nameOf(event: KeyboardEvent): string | null {
  if (event.metaKey || event.altKey) return null;
  if (/^F\d+$/.test(event.key))
    return [event.ctrlKey && "Ctrl", event.shiftKey && "Shift", event.key]
      .filter(Boolean)
      .join(" + ");
  const owner = 'input, textarea, select, dialog, [contenteditable="true"]';
  const [target] = event.composedPath();
  return event.ctrlKey || (target instanceof Element && target.closest(owner)) ? null : event.key;
}

addEventListener("keydown", (event) => {
  const name = nameOf(event) ?? "";
  const shortcut = shortcuts.value.find(({ keys }) => keys.includes(name));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.act(shortcut.keys.indexOf(name));
});
