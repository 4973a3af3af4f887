import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren } from "preact";

const TIMES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

interface Props<T> {
  label: string;
  rows: T[];
  /** A row keeps its elements, and so the focus, when others come and go. */
  keyOf: (row: T) => string;
  columns: Record<string, ((row: T) => ComponentChildren) | false>;
  empty: string;
}

export function Table<T>({ label, rows, keyOf, columns, empty }: Props<T>) {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? { heading, cell } : []));
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {shown.map(({ heading }) => (
            <th>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {shown.map(({ heading, cell }) => (
              <td data-column={heading}>{cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function when(time: Timestamp | number | undefined): string {
  return time === undefined ? "" : TIMES.format(typeof time === "number" ? time : timestampDate(time));
}

/** `verdict` gives it the colour and the sign of one. */
export function Badge({ verdict, children }: { verdict?: string; children: ComponentChildren }) {
  return (
    <span class="badge" data-verdict={verdict}>
      {children}
    </span>
  );
}
