// The editor in the page's colours, which are light or dark by themselves.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "light-dark(#8332ac, #d2a4f5)" },
  { tag: tags.typeName, color: "light-dark(#0b6e80, #6fd0dd)" },
  { tag: [tags.atom, tags.number], color: "light-dark(#a34a00, #f3ae74)" },
  { tag: tags.string, color: "var(--rw-good)" },
  { tag: tags.meta, color: "var(--rw-accent)" },
  { tag: tags.comment, color: "var(--rw-muted)", fontStyle: "italic" },
]);

// The library's own underlines are `data:` images, which the content security policy keeps out.
const underline = (colour: string) => ({ backgroundImage: "none", textDecoration: `underline wavy ${colour}` });
const surface = { color: "var(--rw-text)", background: "var(--rw-surface)", borderColor: "var(--rw-border)" };

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "13px / 1.6 var(--rw-mono)", fontVariantLigatures: "none" },
  ".cm-content": { caretColor: "var(--rw-text)" },
  ".cm-gutters": { color: "var(--rw-muted)", background: "var(--rw-background)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px" },
  ".cm-activeLineGutter": { background: "none" },
  "&.cm-focused .cm-activeLineGutter": { color: "var(--rw-accent)", fontWeight: "bold" },
  ".lit": { background: "var(--rw-selected)", boxShadow: "inset 3px 0 var(--rw-accent)" },
  ".unreached": { opacity: "0.45" },
  ".cm-lintRange-error": underline("var(--rw-bad)"),
  ".cm-lintRange-warning": underline("var(--rw-warn)"),
  ".cm-tooltip": { ...surface, maxWidth: "36em" },
  ".cm-panels": surface,
  ".cm-panels-top": surface,
  ".cm-textfield": { ...surface, background: "var(--rw-background)" },
  ".cm-button": { ...surface, background: "var(--rw-background)" },
  ".cm-searchMatch": { background: "color-mix(in srgb, var(--rw-warn) 30%, transparent)" },
});

/** The server puts it on the page's script, and admits a style sheet that has it. */
const nonce = document.querySelector("script")?.nonce ?? "";

export const look = [EditorView.cspNonce.of(nonce), theme, syntaxHighlighting(colours)];
