// A job, from the click that starts it to its result.

import { clone, create } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import { computed, signal } from "@preact/signals";
import { type Progress, type SubmitJobRequest, SubmitJobRequestSchema } from "../gen/racewalk/v1/checker_pb";
import { type Itinerary, OptionsSchema } from "../gen/racewalk/v1/job_pb";
import type { ResultPart } from "../gen/racewalk/v1/result_pb";
import { gather, type Result } from "../trace/result";
import { type Api, allOf, explain, isOutage, retrying } from "./api";
import { type Draft, draftOf, randomId } from "./draft";

/** When a plot has this many points, every other one goes. */
const MOST_SAMPLES = 600;

export type Stage =
  | { name: "starting" | "fetching" | "reconnecting" }
  | { name: "queued"; position: number }
  | { name: "running"; progress?: Progress; samples: Sample[] }
  | { name: "done"; result: Result }
  | { name: "lost"; problem: string };

export interface Sample {
  seconds: number;
  states: number;
}

/** What the server has taken. The request is missing if another client submitted it, and did not have it kept. */
export interface Receipt {
  id: string;
  main: string;
  request?: SubmitJobRequest;
  assignment?: string;
}

export class Job {
  readonly stage = signal<Stage>({ name: "starting" });
  readonly cancellations = signal(0);
  readonly receipt: Promise<Receipt>;
  /** Known once the server has the job: the receipt, and the model as it is checked. */
  readonly known = signal<Receipt & { model?: Draft }>();
  readonly result = computed(() => (this.stage.value.name === "done" ? this.stage.value.result : undefined));
  private readonly hasEnded = computed(() => ["done", "lost"].includes(this.stage.value.name));
  private readonly leaving = new AbortController();

  constructor(
    private readonly api: Api,
    start: (signal: AbortSignal) => Promise<Receipt>,
  ) {
    this.receipt = start(this.leaving.signal);
    this.follow().catch((error) => {
      this.stage.value = { name: "lost", problem: explain(error) };
    });
  }

  get isOver(): boolean {
    return this.hasEnded.value;
  }

  async cancel(): Promise<void> {
    this.cancellations.value++;
    const { id } = await this.receipt;
    await retrying(() => this.api.checker.cancelJob({ jobId: id }));
  }

  /** Stops following it. On the server it goes on. */
  leave(): void {
    this.leaving.abort();
  }

  /** Makes one run of the same model, in a job that leaves nothing behind. */
  readonly run = async (itinerary: Itinerary, signal: AbortSignal): Promise<ResultPart[]> => {
    const { api } = this;
    const request = clone(SubmitJobRequestSchema, (await this.receipt).request ?? create(SubmitJobRequestSchema));
    const purpose = { case: "run", value: itinerary } as const;
    request.options = create(OptionsSchema, { properties: request.options?.properties, purpose });
    try {
      const jobId = await submit(api, { ...request, limits: undefined, keepRequest: false });
      const stop = () => api.checker.cancelJob({ jobId }).catch(() => {});
      if (signal.aborted) stop();
      signal.addEventListener("abort", stop);
      // Even if nobody wants it any more, since only a finished job can be removed.
      await allOf(() => api.checker.watchJob({ jobId }));
      signal.removeEventListener("abort", stop);
      // At worst it stays until it expires.
      return await resultOf(api, jobId, signal).finally(() => void api.checker.deleteJob({ jobId }).catch(() => {}));
    } catch (error) {
      throw new Error(explain(error));
    }
  };

  private async follow(): Promise<void> {
    const { signal } = this.leaving;
    const receipt = await this.receipt;
    this.known.value = { ...receipt, model: receipt.request && draftOf(receipt.request) };
    await retrying(() => this.watch(receipt.id), signal, Infinity);
    this.stage.value = { name: "fetching" };
    this.stage.value = { name: "done", result: gather(await resultOf(this.api, receipt.id, signal)) };
  }

  /** The server repeats a job's latest state to each new watcher, so a broken stream is simply opened again. */
  private async watch(jobId: string): Promise<void> {
    try {
      for await (const { kind } of this.api.checker.watchJob({ jobId }, { signal: this.leaving.signal })) {
        if (kind.case === "finished") return;
        if (kind.case === "queued") this.stage.value = { name: "queued", position: kind.value.position };
        if (kind.case === "started") this.stage.value = { name: "running", samples: [] };
        if (kind.case === "progress") this.stage.value = advance(this.stage.value, kind.value);
      }
      throw new ConnectError("the events ended early", Code.Unavailable);
    } catch (error) {
      if (isOutage(error)) this.stage.value = { name: "reconnecting" };
      throw error;
    }
  }
}

export async function submit(api: Api, request: SubmitJobRequest): Promise<string> {
  const once = { ...request, requestId: randomId() };
  return (await retrying(() => api.checker.submitJob(once))).jobId;
}

function resultOf(api: Api, jobId: string, signal: AbortSignal): Promise<ResultPart[]> {
  return allOf(() => api.checker.getResult({ jobId }, { signal }), signal);
}

function advance(stage: Stage, progress: Progress): Stage {
  const sample = {
    seconds: progress.elapsed ? durationMs(progress.elapsed) / 1000 : 0,
    states: Number(progress.states),
  };
  const earlier = stage.name === "running" && stage.progress?.check === progress.check ? stage.samples : [];
  const kept = earlier.length < MOST_SAMPLES ? earlier : earlier.filter((_, index) => index % 2 === 0);
  // Once thinned, the plot takes points only as far apart as those it has, so its start is not thinned away.
  const [first, settled] = [kept[0], kept.at(-2)];
  const isClose =
    first && settled && sample.seconds - settled.seconds < (sample.seconds - first.seconds) / MOST_SAMPLES;
  return { name: "running", progress, samples: [...(isClose ? kept.slice(0, -1) : kept), sample] };
}
