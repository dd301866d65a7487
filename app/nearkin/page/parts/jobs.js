// A job's progress, for builds and imports alike.

import { call } from "../api.js";
import { button, el } from "../dom.js";
import { percent } from "../format.js";

export const POLL_MS = 400;
export const ENDINGS = { succeeded: "finished", failed: "failed", cancelled: "was cancelled" };
const STAGES = {
  wait: "Waiting for an earlier job",
  read: "Reading the file",
  store: "Storing the documents",
  analyse: "Reading the documents",
  train: "Training the model",
  encode: "Encoding the documents",
  index: "Building the index",
  cluster: "Finding the clusters",
  predict: "Learning to predict",
  check: "Checking the build",
};

export const unfinished = (job) => !(job.status in ENDINGS);
export const stageOf = (job) => `${STAGES[job.stage] ?? (job.stage ? "Working" : "Starting")}…`;
export const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const cancelJob = (job) => call(`jobs/${job.id}/cancel`, { method: "POST" });

/** Resolves to the job once it has ended, and calls `seen(job)` until then. */
export async function follow(job, signal, seen) {
  while (unfinished(job)) {
    seen(job);
    await delay(POLL_MS);
    job = await call(`jobs/${job.id}`, { signal });
  }
  return job;
}

/** A bar with what is going on and a button that stops it. `show(text, share)` reveals it, and `show(null)` hides it. */
export function progressBar(cancelLabel, cancel) {
  const status = el("p.quiet", { role: "status" });
  const bar = el("progress", { max: 1, "aria-label": "Progress" });
  const figure = el("span");
  const stop = button(cancelLabel, cancel, "secondary");
  const node = el("div.progress", { hidden: true }, status, el("div.measure", bar, figure, stop));

  function show(text, share = 0) {
    node.hidden = text === null;
    // A screen reader repeats the status whenever it is set.
    if (status.textContent !== (text ?? "")) status.textContent = text;
    bar.value = share;
    figure.textContent = percent(share);
  }

  return { node, show };
}
