// One whole document, beside those like it.

import { Problem } from "../api.js";
import { el, fill } from "../dom.js";
import { clip, moment, spelled } from "../format.js";
import { answerBlock, longText } from "../parts/card.js";
import { clusterLink } from "../parts/cluster.js";
import { Filters } from "../parts/filters.js";
import { Hits } from "../parts/hits.js";

const SHOWN_AT_FIRST = 6000;

export async function documentView(context) {
  const { api, collection, href, params } = context;
  const { id = "" } = params;
  // A browser reads "." and ".." in a path as folders, however they are encoded.
  if (/^\.{0,2}$/.test(id)) throw new Problem(404, `A browser cannot ask for a document whose id is “${id}”.`);
  const [stored, { clusters }] = await Promise.all([api(`documents/${encodeURIComponent(id)}`), api("clusters")]);
  const cluster = el("dl.properties");
  const filters = new Filters(context, clusters, search);
  const hits = new Hits(context, filters);

  function search() {
    return hits.search({ id }, (found) => {
      const onMap = el("a", { href: href("map", { id, filter: filters.value }) }, "Show on the map");
      fill(cluster, found?.cluster && property("Cluster", [clusterLink(context, found.cluster), onMap]));
    });
  }

  await search();
  const metadata = Object.entries(stored.metadata).filter(([, value]) => value !== null && value !== "");
  const article = el(
    "article.document",
    el(
      "p.facts",
      el("bdi.id", id),
      stored.date && el("time", { datetime: stored.date }, moment(stored.date, collection.timezone)),
    ),
    el("h1", { dir: "auto" }, clip(stored.title || "Untitled", 1000)),
    stored.text && longText(stored.text, SHOWN_AT_FIRST),
    stored.answer && answerBlock(stored.answer, SHOWN_AT_FIRST),
    cluster,
    el(
      "dl.properties",
      metadata.map(([key, value]) => property(key, longText(spelled(value), 300))),
    ),
  );
  return el("div.columns.halves", article, el("div", el("h2.eyebrow", "Documents like this"), filters.node, hits.node));
}

function property(name, value) {
  return [el("dt", { dir: "auto" }, name), el("dd", value)];
}
