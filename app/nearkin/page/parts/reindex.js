// Starts a reindex, and shows how the collection's latest one is doing.

import { el, fill } from "../dom.js";
import { clip, moment } from "../format.js";
import { ENDINGS, cancelJob, progressBar, stageOf, unfinished } from "./jobs.js";
import { attempt } from "./notices.js";

/** Returns its `node`, and `show(jobs)` for the collection's build jobs, newest first. `changed()` follows a start or a cancel. */
export function reindexPanel({ api, collection }, changed) {
  const retrain = el("input", { type: "checkbox" });
  const remembered = collection.options.predict ?? [];
  const keys = collection.metadata_keys.map((value) =>
    el("input", { type: "checkbox", value, checked: remembered.includes(value) }),
  );
  const start = el("button.primary", { type: "button", onclick: reindex }, "Reindex");
  const progress = progressBar("Cancel the reindex", () => running && act(() => cancelJob(running)));
  const [last, outcome] = [el("p", { role: "status" }), el("div")];
  let running;
  let asking = false;
  let keysChanged = false;

  function reindex() {
    const predict = keysChanged ? keys.filter((key) => key.checked).map((key) => key.value) : undefined;
    if (!running) act(() => api("builds", { body: { retrain: retrain.checked, predict } }));
  }

  function act(request) {
    attempt(outcome, async () => {
      if (asking) return;
      asking = true;
      try {
        await request();
        fill(outcome);
        await changed();
      } finally {
        asking = false;
      }
    });
  }

  function show(jobs) {
    running = jobs.findLast(unfinished);
    // A disabled button would lose the keyboard's focus.
    start.ariaDisabled = String(Boolean(running));
    progress.show(running ? `${stageOf(running)} Searches carry on meanwhile.` : null, running?.progress);
    last.className = jobs[0]?.status === "failed" ? "failure" : "quiet";
    last.hidden = Boolean(running) || !jobs.length;
    const text = last.hidden ? "" : describe(jobs[0]);
    if (last.textContent !== text) last.textContent = text;
  }

  const choices = el(
    "details.options",
    { hidden: !keys.length, onchange: () => (keysChanged = true) },
    el("summary", "Fields to predict"),
    el("p.hint", "From the next reindex on, each build learns these fields, and every search shows its predictions."),
    el(
      "div.actions",
      keys.map((key) => el("label.check", key, el("bdi", clip(key.value, 40)))),
    ),
  );
  const controls = el("div.actions", start, el("label.check", retrain, "Train a new model"));
  return { node: el("div.stack", controls, outcome, choices, progress.node, last), show };
}

function describe(job) {
  const kind = job.automatic ? "automatic reindex" : "reindex";
  return `The last ${kind} ${ENDINGS[job.status]} on ${moment(job.finished_at ?? job.created_at)}. ${job.error ?? ""}`.trim();
}
