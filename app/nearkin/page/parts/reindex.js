// Starts a reindex, and shows how the collection's latest job is doing.

import { call } from "../api.js";
import { button, el, fill } from "../dom.js";
import { moment, percent } from "../format.js";
import { attempt } from "./notices.js";

const STAGES = {
  wait: "Waiting for an earlier job",
  analyse: "Reading the documents",
  train: "Training the model",
  encode: "Encoding the documents",
  index: "Building the index",
  cluster: "Finding the clusters",
  check: "Checking the build",
};
const ENDINGS = { succeeded: "finished", failed: "failed", cancelled: "was cancelled" };

export const unfinished = (job) => !(job.status in ENDINGS);

/** Returns its `node`, and `show(jobs)` for the collection's jobs, newest first. `changed()` follows a start or a cancel. */
export function reindexPanel({ api, signal }, changed) {
  const retrain = el("input", { type: "checkbox" });
  const status = el("p", { role: "status" });
  const progress = el("progress", { max: 1, "aria-label": "Progress of the reindex" });
  const share = el("span");
  const outcome = el("div");
  let running;
  let asking = false;

  const act = () =>
    attempt(outcome, async () => {
      if (asking) return;
      asking = true;
      try {
        if (running) await call(`jobs/${running.id}/cancel`, { method: "POST", signal });
        else await api("builds", { body: { retrain: retrain.checked } });
        fill(outcome);
        await changed();
      } finally {
        asking = false;
      }
    });
  // The second click of a double click would cancel what the first one started.
  const action = button("Reindex", (event) => event.detail < 2 && act(), "primary");
  const gauge = el("div.measure", progress, share);

  function show(jobs) {
    running = jobs.findLast(unfinished);
    const job = running ?? jobs[0];
    action.textContent = running ? "Cancel the reindex" : "Reindex";
    action.className = running ? "secondary" : "primary";
    retrain.disabled = Boolean(running);
    gauge.hidden = !running;
    progress.value = job?.progress ?? 0;
    share.textContent = percent(progress.value);
    status.className = job?.status === "failed" ? "failure" : "quiet";
    const text = job ? describe(job) : "";
    // A screen reader repeats the status whenever it is set.
    if (status.textContent !== text) status.textContent = text;
  }

  const controls = el("div.actions", action, el("label.check", retrain, "Train a new model"));
  return { node: el("div.stack", controls, gauge, status, outcome), show };
}

function describe(job) {
  if (unfinished(job)) return `${STAGES[job.stage] ?? job.stage ?? "Starting"}… Searches carry on meanwhile.`;
  const kind = job.automatic ? "automatic reindex" : "reindex";
  return `The last ${kind} ${ENDINGS[job.status]} on ${moment(job.finished_at ?? job.created_at)}. ${job.error ?? ""}`.trim();
}
