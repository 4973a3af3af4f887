// The two ways in: a token, and a link that gives it.

import { useState } from "preact/hooks";
import type { Arrival } from "./address";
import { Problem } from "./loading";
import { accept, resume, signIn } from "./session";

export function SignIn({ problem, retry }: { problem?: string; retry?: () => void }) {
  const [token, setToken] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    signIn(token.trim());
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Sign in</h1>
      <p>Open the link that you were sent, or paste your token here.</p>
      <Problem text={problem} retry={retry} />
      <p class="row">
        <input
          required
          type="password"
          aria-label="Token"
          placeholder="rw_…"
          autocomplete="current-password"
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button type="submit" class="primary">
          Sign in
        </button>
      </p>
    </form>
  );
}

export function Invitation({ arrival, user }: { arrival: Arrival; user?: string }) {
  return (
    <section class="card sign-in">
      <h1>Welcome</h1>
      <p>This link works once, and this browser will then remember you. Anywhere else, sign in with your token.</p>
      <p class="row">
        <button type="button" class="primary" onClick={() => accept(arrival)}>
          Sign in with this link
        </button>
        {user && (
          <button type="button" onClick={resume}>
            Stay signed in as {user}
          </button>
        )}
      </p>
    </section>
  );
}
