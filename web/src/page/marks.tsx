// Where each student stands with an assignment, for an admin.

import { useCallback, useState } from "preact/hooks";
import { type Assignment, Mark, type StudentMark } from "../gen/racewalk/v1/assignments_pb";
import * as words from "../trace/words";
import { allOf, retrying } from "./api";
import { MarkOf, useAssignments } from "./assignments";
import type { Desk } from "./desk";
import { newDraft, textsOf, withTerms } from "./draft";
import { Loaded, Problem, REFRESH_MS, useAction, useLoading } from "./loading";
import { Badge, Table, when } from "./table";

export function Marks({ desk }: { desk: Desk }) {
  const [chosen, choose] = useState(0);
  return (
    <>
      <h1>Marks</h1>
      <Loaded from={useAssignments(desk.api)}>
        {(all) =>
          all[chosen] ? (
            <>
              <label class="row">
                Assignment
                <select onChange={(event) => choose(event.currentTarget.selectedIndex)}>
                  {all.map(({ name }) => (
                    <option>{name}</option>
                  ))}
                </select>
              </label>
              <MarkTable key={chosen} desk={desk} terms={all[chosen]} />
            </>
          ) : (
            <p class="empty">
              No assignment has been set. <code>racewalk admin assign</code> sets one.
            </p>
          )
        }
      </Loaded>
    </>
  );
}

function MarkTable({ desk, terms }: { desk: Desk; terms: Assignment }) {
  const { assignments } = desk.api;
  const load = useCallback(() => allOf(() => assignments.listMarks({ assignment: terms.name })), [assignments, terms]);
  const [problem, act] = useAction();
  // Results are their owners' alone, so the teacher sees the traces by checking a copy.
  const checkCopy = async (student: string, jobId: string) => {
    const { main, files } = await retrying(() => assignments.getSolution({ jobId }));
    const copy = newDraft(textsOf(main, files), { name: `${words.fileName(main)} of ${student}` });
    if (desk.open(withTerms(copy, terms))) desk.check();
  };
  const action = ({ student, latest }: StudentMark) =>
    latest && (
      <button type="button" onClick={() => act(() => checkCopy(student, latest.jobId))}>
        Check a copy
      </button>
    );
  return (
    <Loaded from={useLoading(load, 5 * REFRESH_MS)}>
      {(marks) => (
        <>
          <p class="rw-muted">
            {marks.filter(({ latest }) => latest?.mark === Mark.PASSED).length} of {marks.length} have passed.
          </p>
          <Problem text={problem} />
          <Table
            label="Marks"
            rows={marks}
            keyOf={({ student }) => student}
            empty="There are no students yet."
            columns={{
              student: ({ student }) => student,
              attempts: ({ latest }) => latest?.number ?? 0,
              received: ({ latest }) => when(latest?.received),
              mark: ({ latest }) => (latest ? <MarkOf attempt={latest} /> : <Badge>missing</Badge>),
              actions: action,
            }}
          />
        </>
      )}
    </Loaded>
  );
}
