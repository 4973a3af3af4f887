// Lists of jobs: the user's own, and for an admin everyone's.

import { useCallback, useState } from "preact/hooks";
import { type JobInfo, JobState } from "../gen/racewalk/v1/checker_pb";
import * as words from "../trace/words";
import { type Api, retrying } from "./api";
import type { Desk } from "./desk";
import { Loaded, Problem, REFRESH_MS, useAction, useLoading } from "./loading";
import { ShareButton } from "./sharing";
import { Badge, Table, when } from "./table";

const PAGE_JOBS = 50;

export function Jobs({ desk }: { desk: Desk }) {
  return (
    <>
      <h1>Your jobs</h1>
      <JobList
        desk={desk}
        list={desk.api.checker.listJobs}
        label="Your jobs"
        empty="You have not checked anything yet."
        isOwn
      />
    </>
  );
}

export function ClassJobs({ desk }: { desk: Desk }) {
  const { admin } = desk.api;
  return (
    <>
      <h1>Queue</h1>
      <JobList desk={desk} list={admin.listQueue} label="Queue" empty="No job is waiting or running." />
      <h1>All jobs</h1>
      <JobList desk={desk} list={admin.listAllJobs} label="All jobs" empty="Nobody has checked anything yet." />
    </>
  );
}

interface Props {
  desk: Desk;
  list: Api["checker"]["listJobs"];
  label: string;
  empty: string;
  isOwn?: boolean;
}

function JobList({ desk, list, label, empty, isOwn = false }: Props) {
  const { api } = desk;
  // The page that is shown is the last, and the others are the way back.
  const [pages, setPages] = useState([""]);
  const pageToken = pages.at(-1);
  const page = useLoading(
    useCallback((signal) => list({ pageSize: PAGE_JOBS, pageToken }, { signal }), [list, pageToken]),
    REFRESH_MS,
  );
  const [problem, act] = useAction();
  const button = (text: string, call: () => Promise<unknown>, question?: string) => (
    <button
      type="button"
      onClick={() => (!question || confirm(question)) && act(() => retrying(call).then(page.reload))}
    >
      {text}
    </button>
  );
  const model = ({ jobId, main }: JobInfo) => (
    <button type="button" class="rw-link" title={main} onClick={() => desk.openJob(jobId)}>
      {words.fileName(main)}
    </button>
  );
  const actions = ({ jobId, main, state, shared }: JobInfo) =>
    state === JobState.QUEUED || state === JobState.RUNNING
      ? button("Cancel", () => api.checker.cancelJob({ jobId }))
      : isOwn && (
          <>
            <ShareButton api={api} jobId={jobId} label={shared ? "Shared…" : "Share…"} />
            {button(
              "Delete",
              () => api.checker.deleteJob({ jobId }),
              `Delete this job of ${main}, and any link to it?`,
            )}
          </>
        );
  return (
    <Loaded from={page}>
      {({ jobs, nextPageToken }) => (
        <>
          <Problem text={problem} />
          <Table
            label={label}
            rows={jobs}
            keyOf={(job) => job.jobId}
            empty={empty}
            columns={{
              user: !isOwn && ((job) => job.user),
              model: isOwn ? model : (job) => words.fileName(job.main),
              submitted: (job) => when(job.submitted),
              state: (job) => <State job={job} />,
              actions: actions,
            }}
          />
          {(nextPageToken || pageToken) && (
            <p class="row">
              <button type="button" disabled={!pageToken} onClick={() => setPages(pages.slice(0, -1))}>
                Newer
              </button>
              <button
                type="button"
                disabled={!nextPageToken}
                onClick={() => setPages([...new Set([...pages, nextPageToken])])}
              >
                Older
              </button>
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

function State({ job: { state, position, answer } }: { job: JobInfo }) {
  if (state === JobState.RUNNING) return <Badge>running</Badge>;
  if (state === JobState.QUEUED) return <Badge>{position ? `number ${position} in the queue` : "queued"}</Badge>;
  const verdict = answer ? words.verdict(answer.verdict) : "failed";
  return (
    <>
      <Badge verdict={verdict}>{verdict}</Badge> <span class="rw-muted">{answer?.reason}</span>
    </>
  );
}
