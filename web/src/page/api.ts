// The server's services, over gRPC-web.

import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Admin } from "../gen/racewalk/v1/admin_pb";
import { Assignments } from "../gen/racewalk/v1/assignments_pb";
import { Checker } from "../gen/racewalk/v1/checker_pb";
import { Guests } from "../gen/racewalk/v1/guests_pb";
import { Records } from "../gen/racewalk/v1/records_pb";

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 3000;
/** They take about three seconds, which is as long as a click should go unanswered. */
const TRIES = 5;

export type Api = ReturnType<typeof connect>;

/** `refused` hears of each call that fails because of the token. */
export function connect(token?: string, refused?: () => void) {
  const showToken: Interceptor = (next) => async (request) => {
    if (token) request.header.set("authorization", `Bearer ${token}`);
    try {
      return await next(request);
    } catch (error) {
      if (isRefusal(error)) refused?.();
      throw error;
    }
  };
  // A proxy may serve the page under a path.
  const transport = createGrpcWebTransport({ baseUrl: new URL(".", location.href).href, interceptors: [showToken] });
  return {
    checker: createClient(Checker, transport),
    records: createClient(Records, transport),
    guests: createClient(Guests, transport),
    assignments: createClient(Assignments, transport),
    admin: createClient(Admin, transport),
  };
}

export function isRefusal(error: unknown): boolean {
  return ConnectError.from(error).code === Code.Unauthenticated;
}

/** `fetch` reports any failure of the network as a TypeError. */
export function isOutage(error: unknown): boolean {
  const { code, cause } = ConnectError.from(error);
  return code === Code.Unavailable || cause instanceof TypeError;
}

/** Why something failed, as a sentence. */
export function explain(error: unknown): string {
  const message = isOutage(error) ? "the server cannot be reached" : ConnectError.from(error).rawMessage;
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}${message.endsWith(".") ? "" : "."}`;
}

/** Repeats a call, which must be safe to repeat, while the server is away or asks for a pause. */
export async function retrying<T>(call: () => Promise<T>, signal?: AbortSignal, tries = TRIES): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await call();
    } catch (error) {
      const asked = ConnectError.from(error).metadata.get("grpc-retry-pushback-ms");
      if (tried >= tries || signal?.aborted || !(asked || isOutage(error))) throw error;
      const pause = Math.max(Number(asked), Math.min(FIRST_PAUSE_MS * 2 ** (tried - 1), LONGEST_PAUSE_MS));
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

export function allOf<T>(stream: () => AsyncIterable<T>, signal?: AbortSignal): Promise<T[]> {
  return retrying(async () => {
    const items = [];
    for await (const item of stream()) items.push(item);
    return items;
  }, signal);
}
