// Lights the lines of the step that the panel shows.

import { Range, type TextDocument, TextEditorRevealType, ThemeColor, Uri, ViewColumn, window, workspace } from "vscode";
import type { Spot } from "../../../web/src/trace/host";
import type { Result } from "./server";

type File = Result["files"][number];

/** Whether a document is this file, with the text that was checked. Otherwise its lines may have moved. */
export function isAsChecked(document: TextDocument, file: File): boolean {
  const plain = (text: string) => text.replace(/\r\n?/g, "\n");
  return isFile(document, file) && plain(document.getText()) === plain(file.text);
}

export function isFile(document: TextDocument, file: File): boolean {
  return document.uri.toString() === Uri.parse(file.uri).toString();
}

export class Highlight {
  private readonly style = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("editor.stackFrameHighlightBackground"),
  });
  private lines: { file: File; range: Range }[] = [];

  /** Only the files of the result can be named, so the page cannot have any other opened. */
  async show(spots: Spot[], files: File[], column = ViewColumn.One): Promise<void> {
    const lines = spots.flatMap(({ file: path, line }) => {
      const file = files.find((known) => known.path === path);
      return file && line > 0 ? [{ file, range: new Range(line - 1, 0, line - 1, 0) }] : [];
    });
    this.lines = lines;
    this.paint();
    const last = lines.at(-1);
    if (!last) return;
    const document = await workspace.openTextDocument(Uri.parse(last.file.uri));
    // The user may have stepped on meanwhile.
    if (this.lines !== lines || !isAsChecked(document, last.file)) return;
    const editor =
      window.visibleTextEditors.find((visible) => visible.document === document) ??
      (await window.showTextDocument(document, { viewColumn: column, preserveFocus: true, preview: false }));
    editor.revealRange(last.range, TextEditorRevealType.InCenterIfOutsideViewport);
  }

  paint(): void {
    for (const editor of window.visibleTextEditors) {
      const own = this.lines.filter(({ file }) => isFile(editor.document, file));
      const isTrue = own[0] && isAsChecked(editor.document, own[0].file);
      editor.setDecorations(this.style, isTrue ? own.map(({ range }) => range) : []);
    }
  }

  dispose(): void {
    this.style.dispose();
  }
}
