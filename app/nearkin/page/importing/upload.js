// One file on its way in: a dry run for each choice that the reader makes, then the import and the build.

import { href } from "../address.js";
import { Problem, call, turns, upload } from "../api.js";
import { button, el, fill } from "../dom.js";
import { cancelJob, delay, follow, progressBar, stageOf } from "../parts/jobs.js";
import { attempt, caveat } from "../parts/notices.js";
import { accountOf, documentCount, previewOf } from "./account.js";
import { Choices, inFormWords } from "./choices.js";

const TYPING_MS = 400;

export class Upload {
  #file;
  #target;
  #nextTurn;
  #job = null;
  #choices = new Choices(() => this.check());
  #progress = progressBar("Cancel", () => attempt(this.#trouble, () => this.#cancel()));
  #trouble = el("div");
  #outcome = el("div.stack");
  #preview = el("section.preview", { "aria-label": "Preview" });
  #form;

  /** `target` has the `node` that chooses the collection, and `name()`, which is null while the name is not valid. */
  constructor(file, target, signal) {
    this.#file = file;
    this.#target = target;
    this.#nextTurn = turns(signal);
    this.#form = el("fieldset.stack", target.node, this.#choices.node);
    this.node = el(
      "div.columns.halves",
      el("div.stack", this.#form, this.#trouble, this.#outcome, this.#progress.node),
      this.#preview,
    );
  }

  /** The reader has chosen another collection. */
  retarget() {
    this.#choices.keepRememberedDrops();
    return this.check({ pause: TYPING_MS });
  }

  /** Shows how the file would be read. Nothing is stored. */
  check({ pause = 0 } = {}) {
    return this.#step(async (signal) => {
      await delay(pause);
      signal.throwIfAborted();
      this.#preview.ariaBusy = "true";
      const job = await this.#send({ dry_run: true }, signal).finally(
        () => signal.aborted || (this.#preview.ariaBusy = "false"),
      );
      this.#choices.show(job.result, job.error);
      fill(this.#preview, job.status === "succeeded" && previewOf(job.result));
      const account = accountOrFailure(job);
      const start = button(`Import ${documentCount(account)}`, () => this.#import(), "primary");
      fill(this.#outcome, accountOf(account), el("div.actions", start));
    });
  }

  #import() {
    return this.#step(async (signal) => {
      this.#form.disabled = true;
      // Only an admin key may ask for the build. With a write key, it follows by the server's own rule.
      const job = await this.#send({ build: true }, signal)
        .catch((error) => (error.status === 403 ? this.#send({}, signal) : Promise.reject(error)))
        .finally(() => (this.#form.disabled = false));
      const account = accountOrFailure(job);
      const search = el("a.primary", { href: href(job.collection, "search") }, `Search ${job.collection}`);
      const state = el("div");
      this.#form.hidden = true;
      fill(this.#preview);
      fill(
        this.#outcome,
        el("h2", `Imported ${documentCount(account)} into ${job.collection}`),
        accountOf(account),
        state,
        el("div.actions", search),
      );
      search.focus();
      if (account.build_job) attempt(state, () => this.#watchBuild(account.build_job, state, signal));
      else
        fill(state, el("p.quiet", "They can be searched now. The next build adds them to the clusters and the map."));
    });
  }

  async #watchBuild(id, state, signal) {
    fill(state, el("p.quiet", "They can be searched by their words at once, and by meaning when the build ends."));
    const { status, error } = await this.#follow(await call(`jobs/${id}`, { signal }), signal);
    const ending =
      status === "succeeded"
        ? el("p", { role: "status" }, "The build is ready.")
        : caveat(`The documents are stored, but the build ${error ? `failed. ${error}` : "was cancelled."}`);
    fill(state, ending);
  }

  /** Runs `work(signal)` in place of the step before. */
  #step(work) {
    return attempt(this.#trouble, async () => {
      const signal = this.#nextTurn();
      // An abandoned dry run would hold up the next one.
      if (this.#job) cancelJob(this.#job).catch(() => {});
      this.#job = null;
      fill(this.#trouble);
      fill(this.#outcome);
      this.#progress.show(null);
      if (this.#target.name()) await work(signal);
    });
  }

  /** Resolves to the job, once it has ended. */
  async #send(options, signal) {
    const query = { filename: this.#file.name, ...this.#choices.options, ...options };
    const sent = (share) => this.#progress.show("Sending the file…", share);
    sent(0);
    const path = `collections/${this.#target.name()}/imports`;
    const job = await upload(path, this.#file, { query, signal, sent }).finally(
      () => signal.aborted || this.#progress.show(null),
    );
    return this.#follow(job, signal);
  }

  #follow(job, signal) {
    const seen = (running) => {
      this.#job = running;
      this.#progress.show(`${running.kind === "build" ? "Build: " : ""}${stageOf(running)}`, running.progress);
    };
    return follow(job, signal, seen).finally(() => {
      if (signal.aborted) return;
      this.#job = null;
      this.#progress.show(null);
    });
  }

  /** A job is followed until the server says how it ended, since it may have finished first. */
  async #cancel() {
    if (this.#job) return cancelJob(this.#job);
    await this.#step(() =>
      fill(
        this.#outcome,
        el(
          "div.actions",
          button("Read the file again", () => this.check(), "secondary"),
        ),
      ),
    );
  }
}

function accountOrFailure({ status, error, result }) {
  if (status === "succeeded") return result;
  // A cancelled import can be tried again as it is, like one that could not reach the server.
  throw status === "failed" ? new Problem(422, inFormWords(error)) : new Problem(0, "The import was cancelled.");
}
