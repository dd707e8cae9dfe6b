// The source, with its breakpoints, the line that runs next, and values on hover.
import { Compartment, EditorState, RangeSet } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  hoverTooltip,
  lineNumbers,
} from "@codemirror/view";
import { codeLook } from "../ui/code";
import { expressionsAt } from "./expression";

export interface Marks {
  /** Each line's kind: "possible", "set", "conditional" or "disabled". */
  dots: Map<number, string>;
  /** "next" for the line that runs next, "caller" for a frame above, "visited" for any other. */
  line: { number: number; kind: string; remark: string } | null;
}

export interface Handlers {
  pressGutter: (line: number, wantsCondition: boolean) => void;
  /** Null where it has no value. */
  evaluate: (expression: string) => Promise<{ type: string | null; value: string | null } | null>;
}

const look = EditorView.theme({
  ".cm-gutters": { cursor: "pointer" },
  ".dots": { width: "22px" },
  ".dot": { width: "10px", height: "10px", margin: "4.5px 0 0 9px", borderRadius: "50%" },
  ".dot.possible": { background: "var(--dim)", opacity: "0.35", scale: "0.4" },
  ".cm-gutterElement:hover .possible": { background: "var(--heat)", opacity: "0.5", scale: "1" },
  ".dot.set": { background: "var(--heat)" },
  ".dot.conditional": {
    background: "var(--heat)",
    borderRadius: "1px",
    rotate: "45deg",
    scale: "0.9",
  },
  ".dot.disabled": { boxShadow: "inset 0 0 0 1.5px var(--dim)" },
  "& .cm-line": { paddingLeft: "12px" },
  ".next": { "--mark": "var(--warm)" },
  ".caller": { "--mark": "var(--device)" },
  ".visited": { "--mark": "var(--host)" },
  ".marked": {
    background: "color-mix(in srgb, var(--mark) 18%, transparent)",
    boxShadow: "inset 3px 0 var(--mark)",
  },
  ".marked::after": {
    content: "attr(data-remark)",
    marginLeft: "3ch",
    color: "var(--warn)",
    fontStyle: "italic",
  },
  "& .cm-tooltip.cm-tooltip-hover": { borderRadius: "6px", boxShadow: "var(--shadow)" },
  ".evaluated": { maxWidth: "560px", padding: "4px 10px", font: "12px / 1.5 var(--mono)" },
  ".evaluated span": { marginRight: "1ch", color: "var(--dim)" },
});

class Dot extends GutterMarker {
  constructor(readonly kind: string) {
    super();
  }

  override eq(other: Dot) {
    return other.kind === this.kind;
  }

  override toDOM() {
    return Object.assign(document.createElement("div"), { className: `dot ${this.kind}` });
  }
}

function valuesOnHover({ evaluate }: Handlers) {
  return hoverTooltip(
    async ({ state }, position, side) => {
      const line = state.doc.lineAt(position);
      const { from: start, to: end } = state.selection.main;
      const spans: [number, number][] =
        start < end && start <= position && position <= end
          ? [[start - line.from, end - line.from]]
          : expressionsAt(line.text, position - line.from - Number(side < 0));
      for (const [from, to] of spans) {
        const expression = state.sliceDoc(line.from + from, line.from + to);
        const result = await evaluate(expression);
        if (!result) continue;
        const dom = Object.assign(document.createElement("div"), {
          className: "evaluated",
          role: "tooltip",
        });
        const type = Object.assign(document.createElement("span"), { textContent: result.type });
        dom.append(type, `${expression} = ${result.value}`);
        return { pos: line.from + from, end: position + 1, above: true, create: () => ({ dom }) };
      }
      return null;
    },
    { hoverTime: 150, hideOn: (transaction) => transaction.reconfigured },
  );
}

export class SourceView {
  private readonly view: EditorView;
  private readonly marks = new Compartment();
  private dots = RangeSet.of<GutterMarker>([]);

  constructor(host: HTMLElement, handlers: Handlers) {
    const root = host.attachShadow({ mode: "open" });
    const domEventHandlers = {
      mousedown: ({ state }: EditorView, { from }: { from: number }, event: Event) => {
        const { button, shiftKey } = event as MouseEvent;
        if (!button) handlers.pressGutter(state.doc.lineAt(from).number, shiftKey);
        return !button;
      },
    };
    const extensions = [
      gutter({
        class: "dots",
        markers: () => this.dots,
        renderEmptyElements: true,
        domEventHandlers,
      }),
      lineNumbers({ domEventHandlers }),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
      codeLook,
      look,
      valuesOnHover(handlers),
      this.marks.of([]),
    ];
    this.view = new EditorView({ extensions, root, parent: root });
  }

  setText(text: string) {
    this.dots = RangeSet.of<GutterMarker>([]);
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      effects: [this.marks.reconfigure([]), EditorView.scrollIntoView(0)],
    });
  }

  mark({ dots, line }: Marks) {
    const { doc } = this.view.state;
    const exists = (number: number) => number >= 1 && number <= doc.lines;
    const ranges = [...dots].filter(([number]) => exists(number));
    this.dots = RangeSet.of(
      ranges.map(([number, kind]) => new Dot(kind).range(doc.line(number).from)),
      true,
    );
    const marked =
      line && exists(line.number)
        ? Decoration.line({
            class: `marked ${line.kind}`,
            attributes: { "data-remark": line.remark },
          }).range(doc.line(line.number).from)
        : [];
    this.view.dispatch({
      effects: this.marks.reconfigure(EditorView.decorations.of(Decoration.set(marked))),
    });
  }

  /** Puts the cursor there, and scrolls only if it must. */
  reveal(line: number) {
    const { doc } = this.view.state;
    const { from } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    const offset = this.view.lineBlockAt(from).top - scrollTop;
    const y = offset < -40 || offset > clientHeight + 40 ? "center" : "nearest";
    this.view.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y, yMargin: 60 }),
    });
  }

  cursorLine(): number {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number;
  }

  destroy() {
    this.view.destroy();
  }
}
