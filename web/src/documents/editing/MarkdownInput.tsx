import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

const LOOK = [
  EditorView.theme({
    "&": { fontSize: "14px" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.7" },
    ".cm-content": { caretColor: "var(--text)", minHeight: "50vh" },
    ".cm-gutters": {
      background: "none",
      border: "none",
      color: "var(--muted)",
      marginRight: "8px",
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], fontWeight: "700" },
      { tag: tags.emphasis, fontStyle: "italic" },
      { tag: [tags.link, tags.url, tags.monospace], color: "var(--accent-text)" },
      { tag: tags.processingInstruction, color: "var(--muted)" },
    ]),
  ),
];

const OWN_DIRECTION = Decoration.line({ attributes: { dir: "auto" } });

/** Each line runs in the direction of its own words, and the arrow keys follow it. */
const EITHER_WAY = [
  EditorView.perLineTextDirection.of(true),
  EditorView.decorations.of(({ state: { doc }, viewport }) => {
    const [first, last] = [doc.lineAt(viewport.from).number, doc.lineAt(viewport.to).number];
    const lines = Array.from({ length: last - first + 1 }, (_, at) => doc.line(first + at));
    return Decoration.set(lines.map(({ from }) => OWN_DIRECTION.range(from)));
  }),
];

/** Left to the browser, typing over a selection writes an inline style, which the policy forbids. */
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});

type Props = { initial: string; onChange: (value: string) => void };

export function MarkdownInput({ initial, onChange }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const changed = useEffectEvent(onChange);
  const text = useEffectEvent(() => initial);

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adopts its style sheet. Elsewhere it would write a <style>
    // element, which the content security policy forbids.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const editor = new EditorView({
      root,
      parent: root,
      doc: text(),
      extensions: [
        LOOK,
        EITHER_WAY,
        TYPING_OVER,
        history(),
        lineNumbers(),
        markdownLanguage,
        keymap.of([...markdownKeymap, ...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({
          "aria-label": "Markdown",
          spellcheck: "true",
          tabindex: "0",
        }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) changed(update.state.doc.toString());
        }),
      ],
    });
    editor.focus();
    return () => editor.destroy();
  }, []);

  return <div ref={host} />;
}
