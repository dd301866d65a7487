// The map of the collection, with a query's hits marked on it.

import { record } from "../address.js";
import { turns } from "../api.js";
import { el, fill } from "../dom.js";
import { clip, count, number } from "../format.js";
import { Plot } from "../map/plot.js";
import { clusterName } from "../parts/cluster.js";
import { Filters } from "../parts/filters.js";
import { convincing } from "../parts/hits.js";
import { attempt, unbuilt, waiting } from "../parts/notices.js";
import { lostQuery, queryBox, subjectOf } from "../parts/query.js";

export async function mapView(context) {
  const { api, build, clusters, href, params, signal } = context;
  if (!build) return unbuilt(context, "The map comes");
  const box = queryBox(context, { placeholder: "Type or paste a text", rows: 2 }, () => {
    storedId = null;
    record({ id: null });
    search();
  });
  const filters = new Filters(context, search);
  const [stage, caption, found] = [el("div.stage"), el("span"), el("div.found")];
  const nextTurn = turns(signal);
  let storedId = params.id;
  let chosen = clusters.find(({ id }) => String(id) === params.cluster)?.id ?? null;
  let plot;
  let sample;

  async function load() {
    fill(stage, waiting("Laying out the map. The first time after a build, this takes a few seconds."));
    const { points, documents } = await api("map");
    sample = new Map(points.map((point) => [point.id, point]));
    plot = new Plot(context, points, clusters);
    plot.choose(chosen);
    fill(stage, plot.node);
    const shown = points.length < documents ? `A sample of ${number(points.length)} of ` : "";
    fill(caption, `${shown}${count(documents, "document")}; similar ones lie close together. `);
    await search({ reveal: !params.at });
  }

  function search({ reveal = true } = {}) {
    if (!plot) return;
    const turn = { signal: nextTurn() };
    const subject = subjectOf(box) ?? (storedId && { id: storedId });
    if (!subject) return show([]);
    found.ariaBusy = "true";
    return attempt(found, async () => {
      const response = await api("similar", {
        ...turn,
        body: { ...subject, filter: filters.value, collapse: !subject.id },
      });
      const ranked = convincing(response) ? response.hits.map(({ id }, rank) => [id, String(rank + 1)]) : [];
      const badges = subject.id ? [[subject.id, "★"], ...ranked] : ranked;
      const ids = badges.map(([id]) => id).filter((id) => !sample.has(id));
      const { points } = ids.length ? await api("map/places", { ...turn, body: { ids } }) : { points: [] };
      const place = (id) => sample.get(id) ?? points.find((point) => point.id === id);
      show(
        badges.filter(([id]) => place(id)).map(([id, badge]) => ({ ...place(id), badge })),
        { reveal, remark: !ranked.length && "Nothing similar." },
      );
    }).finally(() => turn.signal.aborted || (found.ariaBusy = "false"));
  }

  function show(hits, { reveal, remark } = {}) {
    const item = (hit) => {
      const [enter, leave] = [() => plot.point(hit), () => plot.point(null)];
      const link = {
        href: href("document", { id: hit.id }),
        onpointerenter: enter,
        onfocus: enter,
        onpointerleave: leave,
        onblur: leave,
      };
      return el("li", el("a", link, el("span.rank", hit.badge), el("bdi", clip(hit.title || hit.id, 100))));
    };
    found.ariaBusy = "false";
    plot.mark(hits, { reveal });
    fill(
      found,
      hits.length > 0 && el("ol.rows", { "aria-label": "Hits" }, hits.map(item)),
      remark && el("p.quiet", { role: "status" }, remark),
    );
  }

  const entries = clusters.map((cluster) =>
    el(
      "button",
      { type: "button", "aria-pressed": String(cluster.id === chosen), onclick: () => choose(cluster.id) },
      clusterName(cluster),
      el("span.quiet", number(cluster.size)),
    ),
  );

  function choose(id) {
    chosen = id === chosen ? null : id;
    entries.forEach((entry, index) => (entry.ariaPressed = String(clusters[index].id === chosen)));
    plot?.choose(chosen);
    record({ cluster: chosen });
  }

  attempt(stage, load);
  const keys = (...names) => names.map((name) => [el("kbd", name), " "]);
  const help = [
    el("span.for-touch", "Tap a point for its title, and the title to open it."),
    el(
      "span.for-mouse",
      "Keys: arrows move, ",
      keys("+", "−"),
      "zoom, ",
      keys("N", "P"),
      "step, ",
      keys("Enter"),
      "opens.",
    ),
  ];
  return el(
    "div.atlas",
    el(
      "div.ask",
      el("h1.eyebrow", el("label", { for: "query" }, "Mark documents like this")),
      box,
      lostQuery(context, box),
      filters.node,
    ),
    el("div.chart", stage, el("p.quiet", { id: "map-help" }, caption, help)),
    el(
      "div.legend",
      found,
      el("h2.eyebrow", "Clusters"),
      el(
        "ul.rows",
        { "aria-label": "Clusters" },
        entries.map((entry) => el("li", entry)),
      ),
    ),
  );
}
