// Reading an assignment's terms, handing in, and seeing how that went.

import { useCallback } from "preact/hooks";
import { type Assignment, type Attempt, Mark } from "../gen/racewalk/v1/assignments_pb";
import { Prose } from "../trace/prose";
import * as words from "../trace/words";
import { showWorkbench } from "./address";
import { type Api, allOf } from "./api";
import type { Desk } from "./desk";
import { withTerms } from "./draft";
import { Loaded, REFRESH_MS, useLoading } from "./loading";
import { inWords } from "./property-kinds";
import { Badge, Table, when } from "./table";

const LOOKS_LIKE: Partial<Record<Mark, string>> = {
  [Mark.PASSED]: "verified",
  [Mark.FAILED]: "violated",
  [Mark.UNMARKED]: "incomplete",
};

export function useAssignments({ assignments }: Api) {
  return useLoading(useCallback(() => allOf(() => assignments.listAssignments({})), [assignments]));
}

function useAttempts({ assignments }: Api, assignment: string, periodMs?: number) {
  const load = useCallback(() => allOf(() => assignments.listAttempts({ assignment })), [assignments, assignment]);
  return useLoading(load, periodMs);
}

export function Assignments({ desk }: { desk: Desk }) {
  return (
    <>
      <h1>Assignments</h1>
      <Loaded from={useAssignments(desk.api)}>
        {(all) =>
          all.length === 0 ? (
            <p class="empty">No assignment has been set.</p>
          ) : (
            all.map((terms) => <AssignmentCard key={terms.name} desk={desk} terms={terms} />)
          )
        }
      </Loaded>
    </>
  );
}

function AssignmentCard({ desk, terms }: { desk: Desk; terms: Assignment }) {
  const attempts = useAttempts(desk.api, terms.name, 5 * REFRESH_MS);
  const draft = desk.draft.value;
  const adopt = () => {
    desk.edit(withTerms(draft, terms));
    showWorkbench();
  };
  const open = ({ jobId, main }: Attempt) => (
    <button type="button" class="rw-link" onClick={() => desk.openJob(jobId)}>
      {words.fileName(main)}
    </button>
  );
  return (
    <section class="card" aria-label={terms.name}>
      <h2>{terms.name}</h2>
      <p>
        All of this must hold{terms.fair && " on weakly fair runs"}, within {words.count(terms.maxStates, "state")}:
      </p>
      <ul class="terms">
        {terms.properties.map((property) => (
          <li>
            <Prose text={inWords(property)} />
          </li>
        ))}
      </ul>
      {terms.defines.length > 0 && (
        <pre>{terms.defines.map(({ name, value }) => `#define ${name} ${value}`).join("\n")}</pre>
      )}
      <p class="row">
        <button type="button" class="primary" onClick={() => desk.handIn(terms)}>
          Hand in {draft.name}
        </button>
        <button type="button" onClick={adopt}>
          Add these terms to {draft.name}
        </button>
        <span class="rw-muted">Hand in as often as you like. The last one counts.</span>
      </p>
      <Loaded from={attempts}>
        {(rows) => (
          <Table
            label="Your hand-ins"
            rows={rows.toReversed()}
            keyOf={(attempt) => attempt.jobId}
            empty="You have not handed in yet."
            columns={{
              attempt: (attempt) => attempt.number,
              model: open,
              received: (attempt) => when(attempt.received),
              mark: (attempt) => <MarkOf attempt={attempt} />,
            }}
          />
        )}
      </Loaded>
    </section>
  );
}

export function MarkOf({ attempt: { mark, reason } }: { attempt: Attempt }) {
  return (
    <>
      <Badge verdict={LOOKS_LIKE[mark]}>{Mark[mark]?.toLowerCase()}</Badge>{" "}
      <span class="rw-muted">
        <Prose text={reason} />
      </span>
    </>
  );
}

/** The mark of a hand-in whose job has finished. */
export function HandInReceipt({ api, assignment, jobId }: { api: Api; assignment: string; jobId: string }) {
  return (
    <Loaded from={useAttempts(api, assignment)}>
      {(attempts) =>
        attempts
          .filter((attempt) => attempt.jobId === jobId)
          .map((attempt) => (
            <output class="notice">
              Attempt {attempt.number} at <b>{assignment}</b>, handed in {when(attempt.received)}:{" "}
              <MarkOf attempt={attempt} />
            </output>
          ))
      }
    </Loaded>
  );
}
