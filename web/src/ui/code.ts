// OpenCL C in CodeMirror. An editor lives in a shadow root, where CodeMirror can style itself under
// a policy that allows no inline styles.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { isKeyword, isType } from "./words";

const openCl = clike({
  name: "opencl",
  keywords: isKeyword as never,
  types: isType as never,
  hooks: {
    "#": (stream: { skipToEnd(): void }) => {
      stream.skipToEnd();
      return "meta";
    },
  },
});

const token: typeof openCl.token = (stream, state) => {
  const style = openCl.token(stream, state);
  const isName =
    style === "keyword" && !isKeyword(stream.current(), stream.string.slice(stream.pos));
  return isName ? "variable" : style;
};

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: tags.typeName, color: "var(--good)" },
  { tag: [tags.number, tags.string, tags.meta], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--dim)" },
]);

const look = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12px / 19px var(--mono)" },
  "& .cm-content": { caretColor: "var(--text)" },
  "& .cm-gutters": { background: "var(--surface)", color: "var(--dim)", border: "0" },
  "& .cm-tooltip": { background: "var(--raised)", border: "1px solid var(--line)" },
});

export const codeLook = [
  StreamLanguage.define({ ...openCl, token }),
  syntaxHighlighting(colours),
  look,
];
