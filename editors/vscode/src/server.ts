// The process of `racewalk lsp`, and the requests that it takes beyond the protocol's.

import { homedir } from "node:os";
import { commands, type Uri, window, workspace } from "vscode";
import { LanguageClient, type Middleware, RequestType, State } from "vscode-languageclient/node";

export const CHECK = "racewalk.check";
export const CANCEL = "racewalk.cancel";

/** The answer to `CHECK`, which is null if an edit or another check overtook it. */
export interface Checked {
  verdict: string;
  summary: string;
  runs: number;
}

interface Standing {
  number: number;
  /** Whether its texts are still the model's, and no other check has been started. */
  current: boolean;
}

export interface Result extends Standing {
  /** The texts that were checked, the model first. */
  files: { path: string; uri: string; text: string }[];
  parts: string;
}

const RESULT = new RequestType<{ uri: string }, Result | null, void>("racewalk/result");
const STANDING = new RequestType<{ uri?: string; known: number }, Standing | null, void>(RESULT.method);
const FOLLOW = new RequestType<{ number: number; itinerary: string }, { parts: string }, void>("racewalk/follow");

export class Server {
  private readonly log = window.createOutputChannel("racewalk", { log: true });
  /** Each start waits for the one before, so that quick changes of the settings leave one process. */
  private client = Promise.resolve<LanguageClient | undefined>(undefined);

  constructor(
    private readonly middleware: Middleware,
    private readonly stopped: () => void,
  ) {}

  restart(): void {
    this.client = this.stop().then(() => this.start());
  }

  async stop(): Promise<void> {
    await (await this.client)?.dispose().catch((error) => this.log.warn(`The server did not stop: ${error}`));
  }

  /** Runs one of the server's commands. If it could not start before, this tries again. */
  async command(name: string, model: Uri): Promise<void> {
    if (!(await this.client)) this.restart();
    if (await this.client) await commands.executeCommand(name, model.toString());
  }

  async result(model: string): Promise<Result | undefined> {
    return (await (await this.client)?.sendRequest(RESULT, { uri: model })) ?? undefined;
  }

  /** A result that the server no longer has, as when its model is closed, is not. */
  async isCurrent({ number, files }: Result): Promise<boolean> {
    const latest = await (await this.client)?.sendRequest(STANDING, { uri: files[0]?.uri, known: number });
    return latest?.number === number && latest.current;
  }

  async follow({ number }: Result, itinerary: string): Promise<string> {
    const client = await this.client;
    if (!client) throw new Error("the language server is not running");
    return (await client.sendRequest(FOLLOW, { number, itinerary })).parts;
  }

  private async start(): Promise<LanguageClient | undefined> {
    // VS Code itself leaves an untrusted workspace's values out, since package.json lists these as restricted.
    const settings = workspace.getConfiguration("racewalk");
    const command = settings.get<string>("path") || "racewalk";
    const server = settings.get<string>("server");
    const args = ["lsp", ...(server ? [`--server=${server}`] : []), ...settings.get<string[]>("arguments", [])];
    // Windows looks for a program in the working folder before the PATH.
    const folder = workspace.isTrusted
      ? workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file")
      : undefined;
    const executable = { command, args, options: { cwd: folder?.uri.fsPath ?? homedir() } };
    const client = new LanguageClient("racewalk", executable, {
      documentSelector: [
        { scheme: "file", language: "promela" },
        { scheme: "untitled", language: "promela" },
        // These open as C. The server heeds one only if a model includes it.
        { scheme: "file", pattern: "**/*.{h,inc}" },
      ],
      initializationOptions: { showsVerdicts: true },
      middleware: this.middleware,
      outputChannel: this.log,
    });
    client.onDidChangeState(({ oldState }) => oldState === State.Running && this.stopped());
    try {
      await client.start();
      return client;
    } catch {
      void this.offerHelp(command);
      return undefined;
    }
  }

  private async offerHelp(command: string): Promise<void> {
    const message = `racewalk could not be started as "${command}". Install it, or correct its settings.`;
    const choice = await window.showErrorMessage(message, "Open Settings", "Show Output");
    if (choice === "Open Settings") await commands.executeCommand("workbench.action.openSettings", "racewalk.");
    if (choice === "Show Output") this.log.show();
  }
}
