// A real daemon on a free port, and the commands that its admin would type.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const ROOT = resolve(import.meta.dirname, "../..");
const BINARY = resolve(ROOT, process.env.RACEWALK_BIN ?? "target/debug/racewalk");

export function example(path: string): string {
  return readFileSync(join(ROOT, "examples", path), "utf8");
}

/** A `racewalk` command that goes on running, and the first line that it prints. */
export async function launch(args: string[], cwd = ROOT, env = process.env): Promise<[ChildProcess, string]> {
  const child = spawn(BINARY, args, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  for await (const line of createInterface(child.stdout)) return [child, line];
  throw new Error(`racewalk ${args[0]} printed nothing`);
}

export async function end(child: ChildProcess | undefined): Promise<void> {
  if (child?.kill()) await once(child, "exit");
}

export class Server {
  url = "http://127.0.0.1:0";
  private readonly data = mkdtempSync(join(tmpdir(), "racewalk-"));
  private child?: ChildProcess;
  private users = 0;
  private tls: string[] = [];
  private trust: string[] = [];

  /** Has it use a certificate that it signs itself. */
  secure(): this {
    const [key, certificate] = [join(this.data, "key.pem"), join(this.data, "cert.pem")];
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=racewalk
      -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`;
    execFileSync("openssl", [...request.split(/\s+/), "-keyout", key, "-out", certificate], { stdio: "ignore" });
    this.tls = ["--tls-key", key, "--tls-cert", certificate];
    this.trust = ["--ca", certificate];
    return this;
  }

  /** After a stop, it has the same port and data as before. */
  async start(): Promise<void> {
    const options = "--memory 2G --drain 0s --default-timeout 1m --log error".split(" ").concat(this.tls);
    const [child, line] = await launch(["serve", "--data", this.data, "--listen", new URL(this.url).host, ...options]);
    this.child = child;
    this.url = line.replace("listening on ", "");
  }

  async stop(): Promise<void> {
    await end(this.child);
    this.child = undefined;
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.data, { recursive: true });
  }

  run(args: string[], token = readFileSync(join(this.data, "admin.token"), "utf8")): string {
    const env = { ...process.env, RACEWALK_SERVER: this.url, RACEWALK_TOKEN: token };
    return execFileSync(BINARY, [...args, ...this.trust], { cwd: ROOT, env, encoding: "utf8" }).trim();
  }

  addUser(...options: string[]): User {
    const name = `user${++this.users}`;
    const [token = "", link = ""] = this.run(["admin", "add", "--link", ...options, name]).split("\n");
    return { name, link, token };
  }
}

export interface User {
  name: string;
  link: string;
  token: string;
}
