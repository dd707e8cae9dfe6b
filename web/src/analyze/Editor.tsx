import { useEffect, useRef, useState } from "preact/hooks";
import type { Annotation } from "./analysis";
import type { CodeEditor } from "./codemirror";
import { chosenLine, draft, hoveredLine, setDraft } from "./draft";

interface EditorProps {
  tintedLines: number[];
  annotations: Annotation[];
}

export function Editor({ tintedLines, annotations }: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<CodeEditor>();
  const [text, hovered, chosen] = [draft.value, hoveredLine.value, chosenLine.value];
  useEffect(() => {
    // On demand, so that the profile's first picture does not wait for the editor's code to run.
    import("./codemirror").then(({ CodeEditor }) => {
      if (host.current) setEditor(new CodeEditor(host.current, draft.peek(), setDraft));
    });
  }, []);
  useEffect(() => () => editor?.destroy(), [editor]);
  useEffect(() => editor?.setText(draft.peek()), [editor, text]);
  useEffect(() => editor?.tint(tintedLines, hovered), [editor, tintedLines, hovered]);
  useEffect(() => editor?.annotate(annotations), [editor, annotations]);
  useEffect(() => {
    if (chosen?.by === "results") editor?.reveal(chosen.line);
  }, [editor, chosen]);
  return <div class="editor" ref={host} />;
}
