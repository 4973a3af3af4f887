// The kinds of property that the page offers, and how each reads.

import { create } from "@bufbuild/protobuf";
import { type Property, PropertySchema } from "../gen/racewalk/v1/job_pb";

export type Kind = Exclude<Property["kind"]["case"], "asPan" | undefined>;

/** Each with a hint for each text that it takes. */
export const KINDS: Record<Kind, { label: string; hints: string[] }> = {
  always: { label: "Always", hints: ["inside <= 1"] },
  never: { label: "Never", hints: ["door_open && moving"] },
  reachable: { label: "Reachable", hints: ["user[0]@critical"] },
  eventually: { label: "Eventually", hints: ["done == 2"] },
  leadsTo: { label: "Whenever", hints: ["called", "door_open"] },
  safety: { label: "No assertion fails, and no deadlock", hints: [] },
  nonProgress: { label: "No cycle lacks a progress label", hints: [] },
  acceptCycles: { label: "No cycle has an accept label", hints: [] },
  claim: { label: "The model's claim", hints: ["its name"] },
};

/** Between the two texts of `leadsTo`. */
export const THEN = "then eventually";

export function kindOf({ kind }: Property): Kind {
  return kind.case === undefined || kind.case === "asPan" ? "safety" : kind.case;
}

export function textsIn({ kind }: Property): string[] {
  if (kind.case === "leadsTo") return [kind.value.cause, kind.value.effect];
  return typeof kind.value === "string" ? [kind.value] : [];
}

export function newProperty(kind: Kind, [first = "", second = ""]: string[] = []): Property {
  switch (kind) {
    case "safety":
    case "nonProgress":
    case "acceptCycles":
      return create(PropertySchema, { kind: { case: kind, value: {} } });
    case "leadsTo":
      return create(PropertySchema, { kind: { case: kind, value: { cause: first, effect: second } } });
    default:
      return create(PropertySchema, { kind: { case: kind, value: first } });
  }
}

/** With its conditions in backticks. */
export function inWords(property: Property): string {
  const conditions = textsIn(property).map((text) => `\`${text}\``);
  return `${KINDS[kindOf(property)].label} ${conditions.join(`, ${THEN} `)}`.trim();
}
