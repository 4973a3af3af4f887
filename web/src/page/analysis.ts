// Having the server read a model, which also says which paths it includes.

import { create } from "@bufbuild/protobuf";
import type { SubmitJobRequest } from "../gen/racewalk/v1/checker_pb";
import { FileSchema } from "../gen/racewalk/v1/job_pb";
import type { Diagnostic } from "../gen/racewalk/v1/result_pb";
import { type Api, retrying } from "./api";
import { type Draft, fileAt, requestOf } from "./draft";

/** Adds to the request an entry for each path that the server asks about. */
export async function analyse(api: Api, { input }: SubmitJobRequest, signal: AbortSignal): Promise<Diagnostic[]> {
  const own = [...(input?.files ?? [])];
  for (;;) {
    const { needFiles, diagnostics } = await retrying(() => api.checker.analyze({ input }, { signal }), signal);
    if (!needFiles) return diagnostics;
    input?.files.push(
      ...needFiles.paths.map((path) => create(FileSchema, { path, content: fileAt(own, path)?.content })),
    );
  }
}

/** A request that lacks no file. Most models include nothing, and are spared the call. */
export async function completeRequest(api: Api, draft: Draft, signal: AbortSignal): Promise<SubmitJobRequest> {
  const request = requestOf(draft);
  if (draft.files.some(({ text }) => text.includes("include"))) await analyse(api, request, signal);
  return request;
}
