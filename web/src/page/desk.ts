// What one user has open: a model, and a job. Both survive a reload, and each model that they have edited is kept.

import { signal } from "@preact/signals";
import type { Assignment } from "../gen/racewalk/v1/assignments_pb";
import { showWorkbench } from "./address";
import { completeRequest } from "./analysis";
import { type Api, retrying } from "./api";
import { type Draft, draftOf, isAlike, randomId } from "./draft";
import { EXAMPLES } from "./examples";
import { Job, type Receipt, submit } from "./job";
import { Store } from "./storage";

export class Desk {
  readonly draft;
  readonly job = signal<Job>();
  /** The edited models, latest first. */
  readonly saved = signal<Draft[]>([]);
  readonly isUnsaved = signal(false);
  private readonly shelf: Store<Draft>;
  private readonly tab: Store<{ draft: Draft; jobId?: string }>;
  private readonly closing = new AbortController();
  private jobId?: string;

  constructor(
    readonly api: Api,
    user: string,
  ) {
    const owner = encodeURIComponent(user);
    this.shelf = new Store("localStorage", `racewalk model ${owner} `);
    this.tab = new Store("sessionStorage", `racewalk tab ${owner}`);
    const before = this.tab.get();
    this.listSaved();
    this.draft = signal(before?.draft ?? this.saved.value[0] ?? EXAMPLES[0].open());
    this.catchUp();
    const { jobId } = before ?? {};
    if (jobId) this.follow(() => this.look(jobId));
    this.shelf.watch(() => this.catchUp(), this.closing.signal);
    addEventListener("beforeunload", (event) => this.isUnsaved.value && event.preventDefault(), this.closing);
  }

  close(): void {
    this.job.value?.leave();
    this.closing.abort();
  }

  edit(change: Partial<Draft>): void {
    const draft = { ...this.draft.value, ...change, edited: Date.now() };
    this.draft.value = draft;
    this.isUnsaved.value = !this.shelf.set(draft, draft.id);
    if (!this.isUnsaved.value) this.saved.value = [draft, ...this.saved.value.filter(({ id }) => id !== draft.id)];
    this.remember();
  }

  /** Says whether the user has agreed, which they are asked only if something would be lost. */
  open(draft: Draft): boolean {
    if (!this.put(draft)) return false;
    this.job.value?.leave();
    this.job.value = this.jobId = undefined;
    this.remember();
    showWorkbench();
    return true;
  }

  discard(): void {
    this.shelf.remove(this.draft.value.id);
    this.isUnsaved.value = false;
    this.listSaved();
    this.open(this.saved.value[0] ?? EXAMPLES[0].open());
  }

  check(): void {
    showWorkbench();
    const draft = this.draft.value;
    this.follow(async (signal) => {
      const request = { ...(await completeRequest(this.api, draft, signal)), keepRequest: true };
      return { id: await submit(this.api, request), main: draft.files[0].path, request };
    });
  }

  handIn(terms: Assignment): void {
    showWorkbench();
    // The terms' macros can decide which files the model includes.
    const draft = { ...this.draft.value, defines: terms.defines, includeDirs: [] };
    this.follow(async (signal) => {
      const { input } = await completeRequest(this.api, draft, signal);
      const request = {
        assignment: terms.name,
        solution: { main: input?.main, files: input?.files },
        requestId: randomId(),
      };
      return this.look((await retrying(() => this.api.assignments.handIn(request))).jobId);
    });
  }

  /** Shows a job, with a copy of its model in the editor. */
  openJob(jobId: string): void {
    showWorkbench();
    this.follow(async (signal) => {
      const receipt = await this.look(jobId);
      const { request } = receipt;
      const copy = request && draftOf(request);
      if (request && copy && !signal.aborted)
        this.put([this.draft.value, ...this.saved.value].find((own) => isAlike(request, own)) ?? copy);
      return receipt;
    });
  }

  /** After following a job has failed. */
  followAgain(receipt: Receipt): void {
    this.follow(async () => receipt);
  }

  private put(draft: Draft): boolean {
    if (draft === this.draft.value) return true;
    if (this.isUnsaved.value && !confirm("The browser could not save your changes. Leave them behind?")) return false;
    this.isUnsaved.value = false;
    this.draft.value = draft;
    return true;
  }

  private async look(jobId: string): Promise<Receipt> {
    const { main, request, assignment } = await retrying(() => this.api.records.getJobDetails({ jobId }));
    return { id: jobId, main, request, assignment };
  }

  private follow(start: (signal: AbortSignal) => Promise<Receipt>): void {
    this.job.value?.leave();
    const job = new Job(this.api, start);
    this.job.value = job;
    const note = (receipt?: Receipt) => {
      if (this.job.value !== job) return;
      this.jobId = receipt?.id;
      this.remember();
    };
    job.receipt.then(note, () => note());
  }

  private remember(): void {
    // An older state must not come back in the place of one that does not fit.
    if (!this.tab.set({ draft: this.draft.value, jobId: this.jobId })) this.tab.remove();
  }

  private listSaved(): void {
    this.saved.value = this.shelf.all().sort((one, other) => (other.edited ?? 0) - (one.edited ?? 0));
  }

  /** Takes over what another tab has done to the same model, so that the next edit here does not undo it. */
  private catchUp(): void {
    this.listSaved();
    const { id, edited = 0 } = this.draft.value;
    const newer = this.saved.value.find((draft) => draft.id === id && (draft.edited ?? 0) > edited);
    if (newer) this.draft.value = newer;
  }
}
