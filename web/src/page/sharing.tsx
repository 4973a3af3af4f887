// Making and revoking the link to a result.

import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import { shareLink } from "./address";
import { type Api, retrying } from "./api";
import { Loaded, Problem, useAction, useLoading } from "./loading";

interface Props {
  api: Api;
  jobId: string;
}

export function ShareButton({ label, ...job }: Props & { label: string }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setIsOpen(true)}>
        {label}
      </button>
      {isOpen && <ShareDialog {...job} closed={() => setIsOpen(false)} />}
    </>
  );
}

function ShareDialog({ api, jobId, closed }: Props & { closed: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const job = useLoading(useCallback(() => retrying(() => api.checker.getJob({ jobId })), [api, jobId]));
  const [change, setChange] = useState<{ link?: string; note: string }>();
  const [problem, act] = useAction();
  const link = change?.link;

  const share = async () => {
    const { secret } = await retrying(() => api.records.shareJob({ jobId }));
    setChange({ link: shareLink(secret), note: "Copy it now. It cannot be shown again." });
  };
  const revoke = async () => {
    await retrying(() => api.records.unshareJob({ jobId }));
    setChange({ note: "The link no longer works." });
  };
  const copy = async () => {
    await navigator.clipboard.writeText(link ?? "");
    setChange({ link, note: "Copied." });
  };

  return (
    <dialog ref={dialog} aria-label="Share this result" onClose={closed}>
      <h2>Share this result</h2>
      <p>
        Anyone with the link can read this result and the model as it was checked, without signing in. It works until
        you revoke it, or the job is deleted or expires.
      </p>
      {link && (
        <p class="row">
          <input readOnly aria-label="Link" value={link} onFocus={(event) => event.currentTarget.select()} />
          <button type="button" onClick={() => act(copy)}>
            Copy
          </button>
        </p>
      )}
      <Problem text={problem} />
      <Loaded from={job}>
        {({ shared }) => {
          const hasLink = change ? link !== undefined : shared;
          return (
            <>
              <output class="rw-muted">{change?.note ?? (shared && "It has a link. A new one ends that.")}</output>
              <p class="row">
                <button type="button" class={hasLink ? undefined : "primary"} onClick={() => act(share)}>
                  {hasLink ? "Make a new link" : "Make a link"}
                </button>
                {hasLink && (
                  <button type="button" onClick={() => act(revoke)}>
                    Revoke the link
                  </button>
                )}
              </p>
            </>
          );
        }}
      </Loaded>
      <button type="button" class="close" aria-label="Close" onClick={() => dialog.current?.close()}>
        ✕
      </button>
    </dialog>
  );
}
