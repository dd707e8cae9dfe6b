// The editor of the Analyze mode.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, type Text } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { codeLook } from "../ui/code";
import type { Annotation } from "./analysis";
import { chosenLine, hoveredLine, tintOf } from "./draft";

const look = EditorView.theme({
  // Its own underlines are images at data: addresses, which the policy refuses.
  "& .cm-lintRange": {
    backgroundImage: "none !important",
    textDecoration: "underline wavy var(--warm)",
  },
  "& .cm-lintRange-error": { textDecorationColor: "var(--bad)" },
  ".tinted": { background: "hsl(var(--tint) 75% 55% / var(--tint-strength))" },
  ".hovered": { "--tint-strength": "0.32" },
});

function diagnosticOf(text: Text, { line, column, severity, message }: Annotation): Diagnostic {
  const { from, to, text: content } = text.line(Math.min(line ?? 1, text.lines));
  const start = Math.min(from + (column ? column - 1 : Math.max(0, content.search(/\S/))), to);
  const level = severity === "error" || severity === "warning" ? severity : "info";
  return { from: start, to, severity: level, message };
}

export class CodeEditor {
  private readonly view: EditorView;
  private readonly tints = new Compartment();

  constructor(host: HTMLElement, text: string, onChange: (text: string) => void) {
    const root = host.attachShadow({ mode: "open" });
    const extensions = [
      lineNumbers(),
      history(),
      bracketMatching(),
      indentUnit.of("    "),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      codeLook,
      look,
      this.tints.of([]),
      EditorView.contentAttributes.of({ "aria-label": "Kernel source" }),
      EditorView.domEventHandlers({
        mousemove: (event, view) => {
          hoveredLine.value = view.state.doc.lineAt(view.posAtCoords(event, false)).number;
        },
        mouseleave: () => {
          hoveredLine.value = null;
        },
        // A dropped file replaces the source, which the mode sees to.
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
        if (docChanged) onChange(state.doc.toString());
        else if (selectionSet)
          chosenLine.value = {
            line: state.doc.lineAt(state.selection.main.head).number,
            by: "editor",
          };
      }),
    ];
    this.view = new EditorView({ doc: text, extensions, root, parent: root });
  }

  setText(text: string) {
    const { doc } = this.view.state;
    if (text !== doc.toString())
      this.view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }

  /** Colours the lines that became instructions. */
  tint(lines: number[], hovered: number | null) {
    const decorations = EditorView.decorations.compute(["doc"], ({ doc }) => {
      const ranges = lines
        .filter((line) => line <= doc.lines)
        .map((line) =>
          Decoration.line({
            class: line === hovered ? "tinted hovered" : "tinted",
            attributes: { style: `--tint: ${tintOf(line)}` },
          }).range(doc.line(line).from),
        );
      return Decoration.set(ranges, true);
    });
    this.view.dispatch({ effects: this.tints.reconfigure(decorations) });
  }

  annotate(annotations: Annotation[]) {
    const { state } = this.view;
    this.view.dispatch(
      setDiagnostics(
        state,
        annotations.map((each) => diagnosticOf(state.doc, each)),
      ),
    );
  }

  reveal(line: number, y: "nearest" | "start" = "nearest") {
    const { doc } = this.view.state;
    const { from } = doc.line(Math.min(line, doc.lines));
    this.view.dispatch({
      effects: EditorView.scrollIntoView(from, { y, yMargin: y === "start" ? 4 : 60 }),
    });
  }

  destroy() {
    this.view.destroy();
  }
}
