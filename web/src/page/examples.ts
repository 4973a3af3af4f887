import { create } from "@bufbuild/protobuf";
import kitchen from "../../../examples/kitchen.pml";
import tickets from "../../../examples/tickets.pml";
import lock from "../../../examples/tutorial/lock.pml";
import queue from "../../../examples/tutorial/queue.pml";
import race from "../../../examples/tutorial/race.pml";
import payment from "../../examples/payment.pml";
import { PropertySchema } from "../gen/racewalk/v1/job_pb";
import { type Draft, newDraft } from "./draft";

const served = create(PropertySchema, {
  kind: { case: "leadsTo", value: { cause: "waiting[0]", effect: "!waiting[0]" } },
});

function example(title: string, path: string, text: string, rest?: Partial<Draft>) {
  return { title, open: () => newDraft([{ path, text }], rest) };
}

/** A new user starts with the first. */
export const EXAMPLES = [
  example("A race for the last seat", "tickets.pml", tickets),
  example("A lost update", "race.pml", race),
  example("A deadlock", "kitchen.pml", kitchen),
  example("A message that is sent twice", "payment.pml", payment),
  example("A lock that starves a process", "lock.pml", lock, { properties: [served], fair: true }),
  example("A lock that serves everyone", "queue.pml", queue, { fair: true }),
] as const;

export function blankDraft(): Draft {
  return newDraft([{ path: "model.pml", text: "active proctype main() {\n  skip\n}\n" }]);
}
