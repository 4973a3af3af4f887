// Having the server read a model, which also says which paths it includes.

import type { SubmitJobRequest } from "../gen/racewalk/v1/checker_pb";
import type { Diagnostic } from "../gen/racewalk/v1/result_pb";
import { type Api, retrying } from "./api";
import { type Draft, fileToSend, requestOf } from "./draft";

interface Reading {
  /** With an entry for each path that the server has asked about, and for no other. */
  request: SubmitJobRequest;
  diagnostics: Diagnostic[];
}

export async function analyse(api: Api, draft: Draft, signal: AbortSignal): Promise<Reading> {
  const request = requestOf(draft);
  const { input } = request;
  for (;;) {
    const { needFiles, diagnostics } = await retrying(() => api.checker.analyze({ input }, { signal }), signal);
    if (!needFiles) return { request, diagnostics };
    input?.files.push(...needFiles.paths.map((path) => fileToSend(draft, path)));
  }
}

/** A request that lacks no file. Most models include nothing, and are spared the call. */
export async function completeRequest(api: Api, draft: Draft, signal: AbortSignal): Promise<SubmitJobRequest> {
  const mayInclude = draft.files.length > 1 || draft.files[0].text.includes("include");
  return mayInclude ? (await analyse(api, draft, signal)).request : requestOf(draft);
}
