// OpenCL C in CodeMirror. An editor lives in a shadow root, where CodeMirror can style itself under
// a policy that allows no inline styles.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const KEYWORDS = `if else for while do switch case default break continue return goto sizeof typedef
  struct union enum static inline const volatile restrict kernel global local constant private
  __kernel __global __local __constant __private read_only write_only __attribute__`;
const TYPES =
  /^(void|bool|unsigned|size_t|image\w+_t|(u?(char|short|int|long)|half|float|double)\d*)$/;

const openCl = clike({
  name: "opencl",
  keywords: Object.fromEntries(KEYWORDS.split(/\s+/).map((word) => [word, true])),
  types: ((word: string) => TYPES.test(word)) as never,
  hooks: {
    "#": (stream: { skipToEnd(): void }) => {
      stream.skipToEnd();
      return "meta";
    },
  },
});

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

export const codeLook = [StreamLanguage.define(openCl), syntaxHighlighting(colours), look];
