// Joins the commands and the settings to the language server and the panel.

import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import { Panel } from "./panel";
import { CANCEL, CHECK, type Checked, Server } from "./server";

let running: Server | undefined;

export function activate({ extensionUri, subscriptions }: ExtensionContext): void {
  const server: Server = new Server(
    {
      // A check from a lens comes through here too.
      async executeCommand(command, args, next) {
        const answer: Checked | null = await next(command, args);
        if (command !== CHECK || !answer) return answer;
        if (answer.runs > 0 || panel.isOpen) await showResult(args[0]);
        else if (answer.verdict === "verified") void window.showInformationMessage(answer.summary);
        else void window.showWarningMessage(answer.summary);
        return answer;
      },
    },
    // The next server may have other options, and knows nothing of this result.
    () => panel.close(),
  );
  const panel: Panel = new Panel(Uri.joinPath(extensionUri, "dist"), server);

  async function showResult(model: string): Promise<void> {
    const result = await server.result(model);
    if (result) panel.show(result);
    else void window.showInformationMessage("This model has not been checked yet.");
  }

  /** A button above an editor names its file. */
  const onModel = (name: string, act: (model: Uri) => Promise<void>) =>
    commands.registerCommand(name, (given: unknown) => {
      const model = given instanceof Uri ? given : window.activeTextEditor?.document.uri;
      return model && act(model);
    });

  subscriptions.push(
    panel,
    onModel("racewalk.checkModel", (model) => server.command(CHECK, model)),
    onModel("racewalk.cancelCheck", (model) => server.command(CANCEL, model)),
    onModel("racewalk.showResult", (model) => showResult(model.toString())),
    commands.registerCommand("racewalk.restart", () => server.restart()),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("racewalk") && server.restart()),
  );
  running = server;
  server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
