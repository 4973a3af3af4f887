// The panel beside the model that shows the latest result.

import { basename } from "node:path";
import { Disposable, Uri, ViewColumn, type Webview, type WebviewPanel, window, workspace } from "vscode";
import { Highlight, isAsChecked, isFile } from "./highlight";
import type { FromPage, ToPage } from "./messages";
import type { Result, Server } from "./server";

/** No event tells of every file that a model can include, so the server is asked this often. */
const ASKING_PERIOD_MS = 1000;

export class Panel {
  private readonly highlight = new Highlight();
  private readonly listeners = Disposable.from(
    window.onDidChangeVisibleTextEditors(() => this.highlight.paint()),
    workspace.onDidChangeTextDocument(() => this.refresh()),
  );
  private shown?: { view: WebviewPanel; result: Result; isOutdated: boolean };

  constructor(
    private readonly assets: Uri,
    private readonly server: Server,
  ) {}

  get isOpen(): boolean {
    return this.shown !== undefined;
  }

  show(result: Result): void {
    const earlier = this.shown?.view;
    this.shown = { view: earlier ?? this.open(), result, isOutdated: !result.current };
    // A new page asks for the result when it has loaded.
    if (earlier) this.sendResult();
    earlier?.reveal(undefined, true);
    this.refresh();
  }

  close(): void {
    this.shown?.view.dispose();
  }

  dispose(): void {
    Disposable.from(this.listeners, this.highlight).dispose();
    this.close();
  }

  private open(): WebviewPanel {
    // Keeping the page while it is hidden keeps the user's place in the trace.
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [this.assets] };
    const beside = { viewColumn: ViewColumn.Beside, preserveFocus: true };
    const view = window.createWebviewPanel("racewalk.result", "Result", beside, { ...options, enableForms: false });
    view.webview.html = page(view.webview, this.assets);
    view.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    const asking = setInterval(() => this.askServer(), ASKING_PERIOD_MS);
    view.onDidDispose(() => {
      clearInterval(asking);
      this.shown = undefined;
      void this.highlight.show([], []);
    });
    return view;
  }

  private async askServer(): Promise<void> {
    const { shown } = this;
    if (!shown?.view.visible || shown.isOutdated) return;
    if (await this.server.isCurrent(shown.result).catch(() => false)) return;
    shown.isOutdated = true;
    this.refresh();
  }

  private refresh(): void {
    if (!this.shown) return;
    const { view, result } = this.shown;
    this.shown.isOutdated ||= workspace.textDocuments.some((document) =>
      result.files.some((file) => isFile(document, file) && !isAsChecked(document, file)),
    );
    view.title = `Result: ${basename(result.files[0]?.path ?? "")}${this.shown.isOutdated ? " (out of date)" : ""}`;
    if (this.shown.isOutdated) this.send({ kind: "outdated" });
    this.highlight.paint();
  }

  private async receive(message: FromPage): Promise<void> {
    if (!this.shown) return;
    const { view, result } = this.shown;
    switch (message.kind) {
      case "ready":
        this.sendResult();
        return this.refresh();
      case "lines":
        return this.highlight.show(
          message.spots,
          result.files,
          view.viewColumn === ViewColumn.One ? ViewColumn.Two : ViewColumn.One,
        );
      case "follow":
        try {
          const parts = await this.server.follow(result, Buffer.from(message.itinerary).toString("base64"));
          this.send({ kind: "run", id: message.id, parts: bytesOf(parts) });
        } catch (error) {
          this.send({ kind: "failure", id: message.id, message: error instanceof Error ? error.message : `${error}` });
        }
    }
  }

  private sendResult(): void {
    if (this.shown)
      this.send({ kind: "result", files: this.shown.result.files, parts: bytesOf(this.shown.result.parts) });
  }

  private send(message: ToPage): void {
    void this.shown?.view.webview.postMessage(message);
  }
}

/** A `Buffer` would reach the page as JSON, and not as bytes. */
function bytesOf(base64: string): Uint8Array {
  return new Uint8Array(Buffer.from(base64, "base64"));
}

/** It holds nothing of a model. It can load its own two files, and can reach nothing else. */
function page(webview: Webview, assets: Uri): string {
  const own = (name: string) => webview.asWebviewUri(Uri.joinPath(assets, name));
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${own("panel.css")}">
    <title>Result</title>
  </head>
  <body>
    <main></main>
    <script src="${own("panel.js")}"></script>
  </body>
</html>`;
}
