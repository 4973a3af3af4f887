// The fragment of the page's address. A browser sends it to no server, and in no referrer.

import { signal } from "@preact/signals";

/** Holds `view`, or `share` with a link's secret. */
export const address = signal(new URLSearchParams());

/** What a link has asked for. */
export interface Arrival {
  invitation?: string;
  /** It comes straight from `racewalk ui`, and not through a mail. */
  isDirect?: boolean;
  /** To be opened. */
  job?: string;
}

export const arrival = signal<Arrival>({});

/** Anyone can add `direct` to a link, so it counts only where `racewalk ui` listens. */
const IS_LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname);

function read(): void {
  const fields = new URLSearchParams(location.hash.slice(1));
  const invitation = fields.get("invitation");
  // A reload must not open the link's job again, over what the user has done since.
  if (invitation) history.replaceState(null, "", location.pathname);
  address.value = invitation ? new URLSearchParams() : fields;
  const isDirect = IS_LOOPBACK && fields.has("direct");
  if (invitation) arrival.value = { invitation, isDirect, job: fields.get("job") ?? undefined };
}

read();
addEventListener("hashchange", read);

export function showWorkbench(): void {
  if (address.value.size > 0) location.hash = "view=model";
}

export function shareLink(secret: string): string {
  return `${location.origin}${location.pathname}#share=${secret}`;
}
