// Who is signed in.

import { signal } from "@preact/signals";
import type { Capabilities } from "../gen/racewalk/v1/checker_pb";
import type { Arrival } from "./address";
import { connect, explain, isOutage, isRefusal, retrying } from "./api";
import { Desk } from "./desk";
import { Store } from "./storage";

export type Session =
  | { state: "waiting" }
  /** `user` is who is signed in already. */
  | { state: "invited"; arrival: Arrival; user?: string }
  | { state: "out"; problem?: string; retry?: () => void }
  | { state: "in"; capabilities: Capabilities; desk: Desk; problem?: string };

const NOT_VALID = "That token is not valid. It may have been replaced; ask whoever runs this server for a new one.";

/** With the invitation that gave the token, so that the same link leads here again. */
const remembered = new Store<{ token: string; user: string; invitation?: string }>("localStorage", "racewalk token");

export const session = signal<Session>({ state: "waiting" });

// Signing out in one tab signs out in all.
remembered.watch(() => resume());

/**
 * An invitation waits for a click. Otherwise a mail filter that opens links would use it up, and a link to somebody
 * else's account would quietly send them the models that are checked from then on.
 */
export async function arrive(arrival: Arrival): Promise<void> {
  const before = remembered.get();
  if (!arrival.invitation || arrival.invitation === before?.invitation) {
    await resume();
    openJob(arrival);
  } else if (arrival.isDirect && !before) await accept(arrival);
  else become({ state: "invited", arrival, user: before?.user });
}

export async function accept(arrival: Arrival): Promise<void> {
  const { invitation } = arrival;
  become({ state: "waiting" });
  try {
    const { token } = await retrying(() => connect().guests.acceptInvitation({ invitation }));
    await signIn(token, invitation);
    openJob(arrival);
  } catch (error) {
    if (isOutage(error)) return become({ state: "out", problem: explain(error), retry: () => accept(arrival) });
    // A link that does not work signs nobody out.
    await resume();
    const now = session.value;
    if (now.state === "in" || now.state === "out") session.value = { ...now, problem: explain(error) };
  }
}

export async function resume(): Promise<void> {
  const before = remembered.get();
  return before ? signIn(before.token, before.invitation) : become({ state: "out" });
}

export async function signIn(token: string, invitation?: string): Promise<void> {
  // No header can hold other characters.
  if (!/^[ -~]+$/.test(token)) return signOut(NOT_VALID);
  const api = connect(token, () => remembered.get()?.token === token && signOut(NOT_VALID));
  try {
    const capabilities = await retrying(() => api.checker.getCapabilities({}));
    remembered.set({ token, user: capabilities.user, invitation });
    become({ state: "in", capabilities, desk: new Desk(api, capabilities.user) });
  } catch (error) {
    if (isRefusal(error)) signOut(NOT_VALID);
    else become({ state: "out", problem: explain(error), retry: () => signIn(token, invitation) });
  }
}

export function signOut(problem?: string): void {
  remembered.remove();
  become({ state: "out", problem });
}

function openJob({ job }: Arrival): void {
  if (job && session.value.state === "in") session.value.desk.openJob(job);
}

function become(next: Session): void {
  if (session.value.state === "in") session.value.desk.close();
  session.value = next;
}
