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

function read(): void {
  const fields = new URLSearchParams(location.hash.slice(1));
  const invitation = fields.get("invitation");
  // A reload must not open the link's job again, over what the user has done since.
  if (invitation) history.replaceState(null, "", location.pathname);
  address.value = invitation ? new URLSearchParams() : fields;
  if (invitation) arrival.value = { invitation, isDirect: fields.has("direct"), job: fields.get("job") ?? undefined };
}

read();
addEventListener("hashchange", read);

export function showWorkbench(): void {
  if (address.value.size > 0) location.hash = "view=model";
}

export function shareLink(secret: string): string {
  return `${location.origin}${location.pathname}#share=${secret}`;
}
