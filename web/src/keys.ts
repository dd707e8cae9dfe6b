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

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const owner = "input, textarea, select, dialog, [contenteditable]";
  const [target] = event.composedPath();
  if (target instanceof Element && target.closest(owner)) return;
  const shortcut = shortcuts.value.find(({ keys }) => keys.includes(event.key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.act(shortcut.keys.indexOf(event.key));
});
