import { type Diagnostic, type Place, Severity } from "../gen/racewalk/v1/result_pb";
import type { Host } from "./host";
import { LineLink } from "./line-link";
import { Prose } from "./prose";

const SHOWN = 100;

/** What is wrong or doubtful in a model's text. */
export function Diagnostics({ diagnostics, host }: { diagnostics: Diagnostic[]; host: Host }) {
  if (diagnostics.length === 0) return null;
  const where = (place?: Place) =>
    place?.setting.case ? <code>{place.excerpt}</code> : <LineLink spot={place} host={host} />;
  return (
    <ul class="rw-list" aria-label="Problems">
      {diagnostics.slice(0, SHOWN).map(({ severity, message, place, notes, help }) => (
        <li>
          {severity === Severity.ERROR ? <b class="rw-bad">Error</b> : <b class="rw-warn">Warning</b>} {where(place)}{" "}
          <Prose text={message} />
          {notes.map((note) => (
            <div class="rw-muted">
              {where(note.place)} <Prose text={note.message} />
            </div>
          ))}
          {help && (
            <div class="rw-muted">
              <Prose text={help} />
            </div>
          )}
        </li>
      ))}
      {diagnostics.length > SHOWN && <li class="rw-muted">and {diagnostics.length - SHOWN} more</li>}
    </ul>
  );
}
