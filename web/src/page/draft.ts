// A model as the page edits it, with what is to be checked. It is plain data, so it can be stored as JSON.

import { create } from "@bufbuild/protobuf";
import type { Assignment } from "../gen/racewalk/v1/assignments_pb";
import { type SubmitJobRequest, SubmitJobRequestSchema } from "../gen/racewalk/v1/checker_pb";
import { type Define, type File, FileSchema, type Property, Seal } from "../gen/racewalk/v1/job_pb";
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
  /** What of the macros and properties the model may not overrule. */
  seal?: Seal;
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
  const { includeDirs, defines, seal } = input;
  return newDraft(textsOf(input.main, input.files), { includeDirs, defines, properties, fair, keepGoing, seal });
}

/** It has only the main file. The others may be private, and leave the browser only if the model includes them. */
export function requestOf(draft: Draft): SubmitJobRequest {
  const { files, includeDirs, defines, properties, fair, keepGoing, seal } = draft;
  return create(SubmitJobRequestSchema, {
    input: {
      main: files[0].path,
      files: [fileToSend(draft, files[0].path)],
      defines: defines.filter(({ name }) => name !== ""),
      includeDirs,
      seal,
    },
    options: { properties, fair, keepGoing },
  });
}

/** Without content if the draft has no such file. */
export function fileToSend({ files }: Draft, path: string): File {
  const file = fileAt(files, path);
  return create(FileSchema, { path, content: file && new TextEncoder().encode(file.text) });
}

/** Whether the draft has each file that a job has read, and none where that looked in vain. */
export function hasFilesOf({ input }: SubmitJobRequest, { files }: Draft): boolean {
  return (
    input?.main === files[0].path &&
    input.files.every(({ path, content }) => fileAt(files, path)?.text === (content && decode(content)))
  );
}

/** Whether the draft would give the result that a job has. */
export function isAlike(checked: SubmitJobRequest, draft: Draft): boolean {
  const settings = ({ input, options }: SubmitJobRequest) => {
    const defines = input?.defines.map(({ name, value }) => [name, value]);
    const { properties = [], fair = false, keepGoing = false } = options ?? {};
    const kinds = properties.map(({ kind }) => kind);
    return JSON.stringify([input?.includeDirs, defines, input?.seal, kinds, fair, keepGoing]);
  };
  return hasFilesOf(checked, draft) && settings(checked) === settings(requestOf(draft));
}

/** Adds an assignment's macros and properties to the user's own, sealed as they are for marking. */
export function withTerms(draft: Draft, terms: Assignment): Draft {
  const stated = new Set(terms.properties.map(({ kind }) => JSON.stringify(kind)));
  const defines = draft.defines.filter(({ name }) => !terms.defines.some((define) => define.name === name));
  const properties = draft.properties.filter(({ kind }) => !stated.has(JSON.stringify(kind)));
  return {
    ...draft,
    defines: [...terms.defines, ...defines],
    properties: [...terms.properties, ...properties],
    fair: terms.fair,
    seal: Seal.PROPERTIES,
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
