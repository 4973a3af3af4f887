// A result that someone has shared, for a visitor who need not be signed in.

import { useCallback, useState } from "preact/hooks";
import { gather } from "../trace/result";
import { allOf, connect } from "./api";
import { draftOf } from "./draft";
import { Loaded, useLoading } from "./loading";
import { Download } from "./model-bar";
import { Answer } from "./outcome";
import { Lamp, Sources } from "./sources";
import { Split } from "./split";
import { when } from "./table";

export function Shared({ secret }: { secret: string }) {
  const [lamp] = useState(() => new Lamp());
  return (
    <Loaded from={useLoading(useCallback((signal) => read(secret, signal), [secret]))}>
      {({ details, model, result }) => {
        const answer = (
          <Answer result={result} main={details?.main ?? ""} model={model} lamp={lamp}>
            <span class="rw-muted">Shared, read-only · {when(details?.submitted)}</span>
          </Answer>
        );
        if (!model) return answer;
        const sources = (
          <Sources
            draft={model}
            checked={model}
            result={result}
            lamp={lamp}
            tools={(file) => <Download file={file} />}
          />
        );
        return <Split model={sources} result={answer} />;
      }}
    </Loaded>
  );
}

async function read(secret: string, signal: AbortSignal) {
  const parts = await allOf(() => connect().guests.readSharedJob({ secret }, { signal }), signal);
  const [details] = parts.flatMap(({ kind }) => (kind.case === "details" ? kind.value : []));
  const result = gather(parts.flatMap(({ kind }) => (kind.case === "result" ? kind.value : [])));
  return { details, model: details?.request && draftOf(details.request), result };
}
