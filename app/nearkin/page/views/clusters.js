// The collection's clusters, and one of them in full.

import { record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill, form, labelled } from "../dom.js";
import { count, number, percent } from "../format.js";
import { card } from "../parts/card.js";
import { bar, clusterName, colour, keywordList } from "../parts/cluster.js";
import { Filters } from "../parts/filters.js";
import { listing } from "../parts/listing.js";
import { attempt, blank, heading, unbuilt } from "../parts/notices.js";

const LONGEST_LABEL = 200;

export async function clustersView(context) {
  const { api, build, clusters, href, params } = context;
  if (!build) return unbuilt(context, "Clusters come");
  if (!params.id) return overview(context);
  const all = el("a", { href: href("clusters") }, "All clusters");
  if (!clusters.some(({ id }) => String(id) === params.id)) {
    const cause = "The active build has no cluster with this number. A rebuild may have retired it.";
    return blank("No such cluster", cause, all);
  }
  return detail(context, await api(`clusters/${params.id}`), all);
}

function overview({ clusters, href }) {
  const tile = (cluster) =>
    el(
      "li.tile",
      el("h2", el("a", { href: href("clusters", { id: cluster.id }) }, clusterName(cluster))),
      el("p.tile-words", { dir: "auto" }, cluster.keywords.join(", ")),
      el("p.measure", bar(cluster.size / (clusters[0].size || 1), colour(cluster.id)), count(cluster.size, "document")),
    );
  const lead = "Largest first. A cluster keeps its number, its colour and your name for it through rebuilds.";
  return el("div", heading(count(clusters.length, "cluster"), lead), el("ul.tiles", clusters.map(tile)));
}

async function detail(context, cluster, back) {
  const { api, clusters, href, params, signal } = context;
  const { id, size } = cluster;
  const total = clusters.reduce((sum, each) => sum + each.size, 0) || 1;
  const filters = new Filters(context, show, { without: "cluster" });
  const [documents, within] = [el("section"), el("a.secondary", "Search within it")];
  const nextTurn = turns(signal);
  let listsAll = Boolean(params.all);

  async function listAll() {
    listsAll = true;
    record({ all: 1 }, { step: true });
    await show();
    documents.querySelector("a")?.focus();
  }

  function show() {
    const filter = { ...filters.value, cluster: [String(id)] };
    const turn = nextTurn();
    within.href = href("search", { filter });
    if (listsAll || !filters.isEmpty)
      return attempt(documents, async () => fill(documents, await listing(context, filter, turn)));
    fill(
      documents,
      el("h2.summary", el("strong", "Its most typical documents"), button(`List all ${number(size)}`, listAll)),
      el(
        "ol.cards",
        cluster.documents.map((each) => card(context, each)),
      ),
    );
  }

  await show();
  return el(
    "div.columns",
    el(
      "div.cluster",
      el("p.facts", back, el("span", `Cluster ${id}`)),
      nameEditor(api, cluster),
      el("p.quiet", `${count(size, "document")}, ${percent(size / total)} of ${number(total)}`),
      keywordList(cluster.keywords),
      el("div.actions", within, el("a.secondary", { href: href("map", { cluster: id }) }, "Show on the map")),
      filters.node,
    ),
    documents,
  );
}

function nameEditor(api, cluster) {
  const node = el("div.naming");

  function show() {
    const rename = button("Rename", edit);
    fill(node, el("h1", clusterName(cluster)), rename);
    rename.focus();
  }

  function edit() {
    const input = el("input", { value: cluster.label, maxlength: LONGEST_LABEL, dir: "auto" });
    const outcome = el("div");
    const save = () =>
      attempt(outcome, async () => {
        cluster = await api(`clusters/${cluster.id}`, { method: "PATCH", body: { label: input.value.trim() || null } });
        show();
      });
    const hint = el("p.quiet", "Leave it empty to return to the automatic name.");
    const actions = el("div.actions", el("button.primary", "Save"), button("Cancel", show));
    fill(node, form("form.stack", save, labelled("Name", input), hint, actions, outcome));
    input.addEventListener("keydown", (event) => event.key === "Escape" && show());
    input.focus();
    input.select();
  }

  show();
  return node;
}
