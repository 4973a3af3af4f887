// A model as the page edits it, with what is to be checked. It is plain data, so it can be stored as JSON.

import { create } from "@bufbuild/protobuf";
import type { Assignment } from "../gen/racewalk/v1/assignments_pb";
import { type SubmitJobRequest, SubmitJobRequestSchema } from "../gen/racewalk/v1/checker_pb";
import type { Define, File, Property } from "../gen/racewalk/v1/job_pb";
import { fileName } from "../trace/words";

export interface Text {
  path: string;
  text: string;
}

export interface Draft {
  id: string;
  name: string;
  /** In milliseconds since 1970. Absent on an example or a job's copy that the user has not changed. */
  edited?: number;
  /** The first is the model, and the others are there to be included. */
  files: [Text, ...Text[]];
  includeDirs: string[];
  defines: Define[];
  properties: Property[];
  fair: boolean;
  keepGoing: boolean;
}

export function newDraft(files: Draft["files"], rest: Partial<Draft> = {}): Draft {
  const name = fileName(files[0].path);
  const defaults = { includeDirs: [], defines: [], properties: [], fair: false, keepGoing: false };
  return { id: randomId(), name, files, ...defaults, ...rest };
}

export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).join("-");
}

/** A file that is included under two spellings of its path is one text. */
export function textsOf(main: string, files: File[]): Draft["files"] {
  const texts = new Map([[normalPath(main), { path: main, text: "" }]]);
  for (const { path, content } of files) {
    const key = normalPath(path);
    if (content) texts.set(key, { path: texts.get(key)?.path ?? path, text: decode(content) });
  }
  return [...texts.values()] as Draft["files"];
}

/** An editor has one kind of line end, and a text must not count as changed for that. */
export function decode(content: AllowSharedBufferSource): string {
  return new TextDecoder().decode(content).replace(/\r\n?/g, "\n");
}

export function draftOf({ input, options }: SubmitJobRequest): Draft | undefined {
  if (!input) return undefined;
  const { properties = [], fair = false, keepGoing = false } = options ?? {};
  const { includeDirs, defines } = input;
  return newDraft(textsOf(input.main, input.files), { includeDirs, defines, properties, fair, keepGoing });
}

export function requestOf({ files, includeDirs, defines, properties, fair, keepGoing }: Draft): SubmitJobRequest {
  return create(SubmitJobRequestSchema, {
    input: {
      main: files[0].path,
      files: files.map(({ path, text }) => ({ path, content: new TextEncoder().encode(text) })),
      defines: defines.filter(({ name }) => name !== ""),
      includeDirs,
    },
    options: { properties, fair, keepGoing },
  });
}

/** Whether they would give the same result. */
export function isAlike(one: Draft, other: Draft): boolean {
  const essence = (draft: Draft) => {
    const defines = draft.defines.flatMap(({ name, value }) => (name ? [name, value] : []));
    const properties = draft.properties.map(({ kind }) => kind);
    return JSON.stringify([draft.files, draft.includeDirs, defines, properties, draft.fair, draft.keepGoing]);
  };
  return essence(one) === essence(other);
}

/** Adds an assignment's macros and properties to the user's own. */
export function withTerms(draft: Draft, terms: Assignment): Draft {
  const stated = new Set(terms.properties.map(({ kind }) => JSON.stringify(kind)));
  const defines = draft.defines.filter(({ name }) => !terms.defines.some((define) => define.name === name));
  const properties = draft.properties.filter(({ kind }) => !stated.has(JSON.stringify(kind)));
  return {
    ...draft,
    defines: [...terms.defines, ...defines],
    properties: [...terms.properties, ...properties],
    fair: terms.fair,
  };
}

/** The server joins paths without tidying them, so `a/../b.h` and `./b.h` both mean the file `b.h`. */
export function normalPath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && (part !== "" || parts.length === 0)) parts.push(part);
  }
  return parts.join("/");
}

export function fileAt<T extends { path: string }>(files: readonly T[], path: string): T | undefined {
  return files.find((file) => normalPath(file.path) === normalPath(path));
}
