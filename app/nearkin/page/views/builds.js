// The collections, the chosen one's builds, and its reindexing.

import { href } from "../address.js";
import { call, turns } from "../api.js";
import { button, el, fill } from "../dom.js";
import { count, duration, language, moment, number, percent } from "../format.js";
import { POLL_MS, unfinished } from "../parts/jobs.js";
import { attempt, caveat } from "../parts/notices.js";
import { reindexPanel } from "../parts/reindex.js";
import { table } from "../parts/table.js";

const IDLE_POLL_MS = 5000;

export async function buildsView(context) {
  const { api, signal } = context;
  const { name } = context.collection;
  const [list, state] = [el("ul.collections"), el("p.quiet")];
  const [remarks, kept, predictions, trouble, outcome] = [
    el("div"),
    el("div.builds"),
    el("div.stack"),
    el("div"),
    el("div"),
  ];
  const reindex = reindexPanel(context, refresh);
  const nextTurn = turns(signal);
  let shown;

  async function refresh() {
    const turn = { signal: nextTurn() };
    let pause = IDLE_POLL_MS;
    const read = async () => {
      // Jobs are read first, so that one that has ended always finds its build in the list.
      const { jobs } = await call("jobs", { ...turn, query: { collection: name, kind: "build" } });
      const [{ collections }, { builds }] = await Promise.all([call("collections", turn), api("builds", turn)]);
      if (jobs.some(unfinished)) pause = POLL_MS;
      fill(trouble);
      reindex.show(jobs);
      // Redrawing what has not changed would take the keyboard's focus away.
      if (shown !== (shown = JSON.stringify([collections, builds]))) draw(collections, builds);
    };
    await attempt(trouble, read, { background: true });
    setTimeout(() => turn.signal.aborted || refresh(), pause);
  }

  function draw(collections, builds) {
    const own = collections.find((each) => each.name === name);
    const active = builds.find((build) => build.active);
    fill(
      list,
      collections.map((each) => collectionItem(each, name)),
    );
    fill(state, own && describe(own));
    fill(
      remarks,
      own?.paused &&
        caveat(
          "Retraining is paused after a rollback. Changes are still indexed, with the restored model. A reindex ends the pause.",
        ),
      active?.outdated &&
        caveat("The active build was made by another release. It still answers, and the server rebuilds it by itself."),
    );
    fill(kept, builds.length ? buildTable(builds, activate) : el("p.quiet", "None yet."));
    fill(predictions, predictionReport(Object.entries(active?.predictions ?? {})), duplicateReport(active?.duplicates));
  }

  function activate(build) {
    const question = `Serve the build of ${moment(build.created_at)}? Documents stay as they are, and a running reindex is cancelled. Any build but the newest pauses retraining until you reindex.`;
    if (!confirm(question)) return;
    attempt(outcome, async () => {
      await api(`builds/${build.id}/activate`, { method: "POST" });
      fill(outcome);
      await refresh();
    });
  }

  await refresh();
  return el(
    "div.columns.narrow",
    el("nav", { "aria-label": "Collections" }, el("h2.eyebrow", "Collections"), list),
    el(
      "div.stack",
      el("header", el("h1", name), state),
      trouble,
      remarks,
      reindex.node,
      el("h2.summary", el("strong", "Builds")),
      outcome,
      kept,
      predictions,
    ),
  );
}

function collectionItem({ name, documents, build }, chosen) {
  const size = el("span.quiet", count(documents, "document"), !build && ", not built");
  return el(
    "li",
    el("a", { href: href(name, "builds"), "aria-current": name === chosen && "true" }, el("strong", name), size),
  );
}

function describe({ documents, build, pending_changes: pending }) {
  const since = pending ? `${count(pending, "change")} since the active build` : "no changes since the active build";
  return `${count(documents, "document")}, ${build ? since : "searched by words alone until the first build"}.`;
}

function buildTable(builds, activate) {
  const stateCell = (build) => {
    if (build.damage) return el("span.damage", `Damaged: ${build.damage}`);
    const state = build.active ? el("span.badge", "Active") : button("Activate", () => activate(build));
    return [state, build.outdated && el("span.id", "Outdated")];
  };
  const columns = [
    ["Built", (build) => [moment(build.created_at), el("span.id", build.id)]],
    ["State", stateCell],
    ["Documents", (build) => number(build.documents), "numeric"],
    ["Clusters", (build) => number(build.clusters), "numeric"],
    ["Recall@10", (build) => build.recall.toFixed(3), "numeric"],
    ["Took", (build) => duration(build.seconds), "numeric"],
    ["Index", (build) => build.ann],
    ["Model", (build) => (build.retrained ? "new" : "kept")],
    ["Languages", (build) => build.languages.map(language).join(", ")],
  ];
  return table("Builds", columns, builds);
}

/** `reports` are [key, report] pairs. */
function predictionReport(reports) {
  if (!reports.length) return null;
  const share = (value) => (value === null ? "–" : percent(value));
  const columns = [
    ["Field", ({ key }) => el("bdi", key)],
    ["Values", ({ values }) => number(values), "numeric"],
    ["Documents", ({ documents }) => number(documents), "numeric"],
    ["Right", ({ accuracy }) => share(accuracy), "numeric"],
    ["Automatic", (report) => share(report.automatic_share), "numeric"],
    ["Threshold", ({ threshold }) => threshold?.toFixed(2) ?? "–", "numeric"],
  ];
  return [
    el("h2.summary", el("strong", "Predictions")),
    table(
      "Predictions",
      columns,
      reports.map(([key, report]) => ({ ...report, key })),
    ),
    el(
      "p.hint",
      "Measured on documents that were held out of training. “Automatic” is the share whose probability reaches the threshold; those predictions were right at least 95 times in 100.",
    ),
  ];
}

function duplicateReport(report) {
  if (!report) return null;
  const fitted = `Fitted to ${count(report.links, "marked duplicate")}.`;
  const found = `For ${percent(report.found)} of them, the original is among the first three hits.`;
  return [el("h2.summary", el("strong", "Duplicates")), el("p.quiet", `${fitted} ${found}`)];
}
