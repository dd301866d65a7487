// The standing clusters, and one of them in full.

import { button, el, fill, form, labelled } from "../dom.js";
import { count, number, percent } from "../format.js";
import { card } from "../parts/card.js";
import { bar, clusterName, colour, keywordList } from "../parts/cluster.js";
import { attempt, blank, unbuilt } from "../parts/notices.js";

const LONGEST_LABEL = 200;

export async function clustersView(context) {
  const { api, href, params } = context;
  const { clusters, build } = await api("clusters");
  if (!build) return unbuilt(context, "Clusters come");
  const total = clusters.reduce((sum, { size }) => sum + size, 0) || 1;
  if (!params.id) {
    const tile = (cluster) =>
      el(
        "li.tile",
        el("h2", el("a", { href: href("clusters", { id: cluster.id }) }, clusterName(cluster))),
        el("p.tile-words", { dir: "auto" }, cluster.keywords.join(", ")),
        el(
          "p.measure",
          bar(cluster.size / (clusters[0].size || 1), colour(cluster.id)),
          count(cluster.size, "document"),
        ),
      );
    const lead = "Largest first. A cluster keeps its number, its colour and your name for it through rebuilds.";
    return el(
      "div",
      el("header.heading", el("h1", count(clusters.length, "cluster")), el("p", lead)),
      el("ul.tiles", clusters.map(tile)),
    );
  }
  const all = el("a", { href: href("clusters") }, "All clusters");
  if (!clusters.some(({ id }) => String(id) === params.id)) {
    return blank(
      "No such cluster",
      "The active build has no cluster with this number. A rebuild may have retired it.",
      all,
    );
  }
  const cluster = await api(`clusters/${params.id}`);
  const { id, size } = cluster;
  return el(
    "div.columns",
    el(
      "div.cluster",
      el("p.facts", all, el("span", `Cluster ${id}`)),
      nameEditor(api, cluster),
      el("p.quiet", `${count(size, "document")}, ${percent(size / total)} of ${number(total)}`),
      keywordList(cluster.keywords),
      el(
        "div.actions",
        el("a.secondary", { href: href("search", { filter: { cluster: [String(id)] } }) }, "Search within it"),
        el("a.secondary", { href: href("map", { cluster: id }) }, "Show on the map"),
      ),
    ),
    el(
      "section",
      el("h2.summary", el("strong", "Its most typical documents")),
      el(
        "ol.cards",
        cluster.documents.map((each) => card(context, each)),
      ),
    ),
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
