// The collections, the chosen one's builds, and its reindexing.

import { call, turns } from "../api.js";
import { button, el, fill } from "../dom.js";
import { count, duration, moment, number } from "../format.js";
import { href } from "../address.js";
import { attempt } from "../parts/notices.js";
import { reindexPanel, unfinished } from "../parts/reindex.js";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 5000;
const languages = new Intl.DisplayNames("en", { type: "language" });

export async function buildsView(context) {
  const {
    api,
    signal,
    collection: { name },
  } = context;
  const [list, state, table, trouble, outcome] = [
    el("ul.collections"),
    el("p.quiet"),
    el("div.scroller"),
    el("div"),
    el("div"),
  ];
  const reindex = reindexPanel(context, refresh);
  const nextTurn = turns(signal);
  let shown;

  async function refresh() {
    const turn = { signal: nextTurn() };
    let pause = IDLE_POLL_MS;
    await attempt(trouble, async () => {
      // Jobs are read first, so that one that has ended always finds its build in the list.
      const { jobs } = await call(`jobs?collection=${name}`, turn);
      const [{ collections }, { builds }] = await Promise.all([call("collections", turn), api("builds", turn)]);
      if (jobs.some(unfinished)) pause = BUSY_POLL_MS;
      fill(trouble);
      reindex.show(jobs);
      // Redrawing what has not changed would take the keyboard's focus away.
      if (shown === (shown = JSON.stringify([collections, builds]))) return;
      fill(
        list,
        collections.map((each) => collectionItem(each, name)),
      );
      fill(state, collections.filter((each) => each.name === name).map(describe));
      fill(table, builds.length ? buildTable(builds, activate) : el("p.quiet", "None yet."));
    });
    setTimeout(() => turn.signal.aborted || refresh(), pause);
  }

  function activate(build) {
    const question = `Serve the build of ${moment(build.created_at)}? Documents stay as they are. Any build but the newest pauses automatic rebuilds.`;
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
      reindex.node,
      el("h2.summary", el("strong", "Builds")),
      table,
      outcome,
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

function describe({ documents, build, pending_changes: pending, paused }) {
  const since = pending ? `${count(pending, "change")} since the active build` : "no changes since the active build";
  const pause = paused ? " A rollback has paused automatic rebuilds until the next reindex." : "";
  return `${count(documents, "document")}, ${build ? since : "searched by words alone until the first build"}.${pause}`;
}

function buildTable(builds, activate) {
  const standing = (build) => {
    if (build.damage) return el("span.damage", `Damaged: ${build.damage}`);
    return build.active ? el("span.badge", "Active") : button("Activate", () => activate(build));
  };
  const columns = [
    ["Built", "td", (build) => [moment(build.created_at), el("span.id", build.id)]],
    ["State", "td", standing],
    ["Documents", "td.numeric", (build) => number(build.documents)],
    ["Clusters", "td.numeric", (build) => number(build.clusters)],
    ["Recall@10", "td.numeric", (build) => build.recall.toFixed(3)],
    ["Took", "td.numeric", (build) => duration(build.seconds)],
    ["Index", "td", (build) => build.ann],
    ["Model", "td", (build) => (build.retrained ? "new" : "kept")],
    ["Languages", "td", (build) => build.languages.map((code) => languages.of(code)).join(", ")],
  ];
  return el(
    "table",
    el(
      "thead",
      el(
        "tr",
        columns.map(([heading, cell]) => el(cell.replace("td", "th"), { scope: "col" }, heading)),
      ),
    ),
    el(
      "tbody",
      builds.map((build) =>
        el(
          "tr",
          columns.map(([heading, cell, content]) => el(cell, { "data-heading": heading }, content(build))),
        ),
      ),
    ),
  );
}
