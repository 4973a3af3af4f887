// The server's places, as decorations of a document.

import type { Diagnostic as Underline } from "@codemirror/lint";
import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { type Diagnostic, type Place, Severity } from "../../gen/racewalk/v1/result_pb";

const LIT = Decoration.line({ class: "lit" });
const UNREACHED = Decoration.mark({ class: "unreached", attributes: { title: "No run gets here" } });

export const setMarks = StateEffect.define<DecorationSet>();

export const marks = StateField.define({
  create: () => Decoration.none,
  update: (before, { effects, changes }) => effects.find((effect) => effect.is(setMarks))?.value ?? before.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function decorations(doc: Text, lines: number[], unreached: Place[]): DecorationSet {
  const lit = [...new Set(lines)].map((line) => LIT.range(offset(doc, line, 1)));
  const dimmed = unreached.map((place) => range(doc, place)).filter(({ from, to }) => from < to);
  return Decoration.set([...lit, ...dimmed.map(({ from, to }) => UNREACHED.range(from, to))], true);
}

export function underlines(doc: Text, diagnostics: Diagnostic[]): Underline[] {
  return diagnostics.flatMap(({ place, severity, message, help }) =>
    place
      ? {
          ...range(doc, place),
          severity: severity === Severity.ERROR ? "error" : "warning",
          message: help ? `${message}\n${help}` : message,
        }
      : [],
  );
}

function range(doc: Text, { line, column, endLine, endColumn }: Place) {
  const from = offset(doc, line, column);
  return { from, to: Math.max(from, offset(doc, endLine, endColumn)) };
}

/** The server counts code points, and the editor UTF-16 units. */
export function offset(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(Math.max(1, line));
  return from + [...text].slice(0, Math.max(0, column - 1)).join("").length;
}
