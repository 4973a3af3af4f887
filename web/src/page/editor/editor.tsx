// CodeMirror, as a component.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Diagnostic, Place } from "../../gen/racewalk/v1/result_pb";
import { look } from "./look";
import { decorations, marks, offset, setMarks, underlines } from "./marks";
import { promela } from "./promela";

interface Props {
  /** Each name has its own cursor and its own history of edits. */
  name: string;
  text: string;
  changed?: (text: string) => void;
  /** The lines to light. The last is brought into sight whenever `reveal` is another object. */
  lines: number[];
  reveal: object;
  unreached: Place[];
  /** While there are none for the present text, the earlier ones move along with the edits. */
  diagnostics?: Diagnostic[];
}

// Tab is left to move the focus, and Ctrl+Enter to check the model.
const KEYS = [...defaultKeymap, ...historyKeymap, ...searchKeymap, { key: "F8", run: nextDiagnostic }].filter(
  ({ key }) => key !== "Mod-Enter",
);

export function Editor(props: Props) {
  const { name, text, lines, reveal, unreached, diagnostics } = props;
  const parent = useRef<HTMLDivElement>(null);
  const [view] = useState(() => new EditorView({ state: EditorState.create({ extensions: look }) }));
  const [states] = useState(() => new Map<string, EditorState>());
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    parent.current?.append(view.dom);
    return () => view.destroy();
  }, [view]);

  useLayoutEffect(() => {
    view.setState(states.get(name) ?? newState(latest));
    return () => void states.set(name, view.state);
  }, [view, states, name]);

  useLayoutEffect(() => {
    // As when another tab has edited it.
    const { doc } = view.state;
    if (doc.toString() !== text) view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
    view.dispatch({ effects: setMarks.of(decorations(view.state.doc, lines, unreached)) });
  }, [view, text, lines, unreached]);

  useLayoutEffect(() => {
    if (diagnostics) view.dispatch(setDiagnostics(view.state, underlines(view.state.doc, diagnostics)));
  }, [view, diagnostics]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: typing moves the lit lines, and must not scroll to them
  useLayoutEffect(() => {
    const line = lines.at(-1);
    if (line) view.dispatch({ effects: EditorView.scrollIntoView(offset(view.state.doc, line, 1), { yMargin: 48 }) });
  }, [view, name, reveal]);

  return <div class="editor" ref={parent} />;
}

function newState(props: { current: Props }): EditorState {
  return EditorState.create({
    doc: props.current.text,
    extensions: [
      look,
      promela,
      marks,
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      bracketMatching(),
      history(),
      search({ top: true }),
      keymap.of(KEYS),
      EditorView.lineWrapping,
      EditorState.readOnly.of(!props.current.changed),
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        const text = docChanged ? state.doc.toString() : props.current.text;
        if (text !== props.current.text) props.current.changed?.(text);
      }),
    ],
  });
}
