import type { Host, Spot } from "./host";
import * as words from "./words";

/** Names a line, and shows it if the host can. */
export function LineLink({ spot, host }: { spot: Spot | undefined; host: Host }) {
  if (!spot || spot.line === 0) return null;
  const text = `${spot.file === host.main ? "line " : ""}${words.line(spot, host.main)}`;
  if (!host.showLines) return <span class="rw-muted">{text}</span>;
  return (
    <button type="button" class="rw-link" onClick={() => host.showLines?.([spot])}>
      {text}
    </button>
  );
}
