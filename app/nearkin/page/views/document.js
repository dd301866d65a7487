// One whole document, beside those like it.

import { Problem } from "../api.js";
import { button, el, fill } from "../dom.js";
import { clip, moment, opening, spelled } from "../format.js";
import { readable } from "../markup.js";
import { clusterLink } from "../parts/cluster.js";
import { Decisions } from "../parts/decisions.js";
import { Filters } from "../parts/filters.js";
import { Hits } from "../parts/hits.js";
import { answerBlock, longText } from "../parts/text.js";

const SHOWN_AT_FIRST = 6000;

export async function documentView(context) {
  const { api, href, params } = context;
  const { id = "" } = params;
  // A browser reads "." and ".." in a path as folders, however they are encoded.
  if (/^\.{0,2}$/.test(id)) throw new Problem(404, `A browser cannot ask for a document whose id is “${id}”.`);
  const stored = await api(`documents/${encodeURIComponent(id)}`);
  const cluster = el("dl.properties");
  const filters = new Filters(context, search);
  const decisions = new Decisions(context, search);
  const hits = new Hits(context, filters);

  function search() {
    return hits.search({ id }, { predict: decisions.keys }, (found) => {
      const onMap = el("a", { href: href("map", { id, filter: filters.value }) }, "Show on the map");
      fill(cluster, found?.cluster && property("Cluster", [clusterLink(context, found.cluster), onMap]));
      decisions.show(found);
    });
  }

  await search();
  return el(
    "div.columns.halves",
    el("div", article(context, stored, cluster), decisions.node),
    el("div", el("h2.eyebrow", "Documents like this"), filters.node, hits.node),
  );
}

function article({ collection }, { id, title, text, answer, date, metadata }, cluster) {
  const node = el("article.document");
  const plain = readable(text ?? "");
  const name = title?.trim() ? clip(title, 1000) : opening(plain);
  const hasMarkup = plain !== (text ?? "") || (answer && readable(answer) !== answer);
  const values = Object.entries(metadata).filter(([, value]) => value !== null && value !== "");

  function show(source) {
    const body = source ? text : plain;
    const toggle = button(source ? "Hide the HTML" : "Show the HTML", () => show(!source).focus());
    fill(
      node,
      el(
        "p.facts",
        el("bdi.id", id),
        date && el("time", { datetime: date }, moment(date, collection.timezone)),
        hasMarkup ? toggle : null,
      ),
      el("h1", { dir: "auto" }, name),
      body && body.trim() !== name ? longText(body, SHOWN_AT_FIRST) : null,
      answer && answerBlock(answer, SHOWN_AT_FIRST, { source }),
      cluster,
      el(
        "dl.properties",
        values.map(([key, value]) => property(key, longText(spelled(value), 300))),
      ),
    );
    return toggle;
  }

  show(false);
  return node;
}

function property(name, value) {
  return [el("dt", { dir: "auto" }, name), el("dd", value)];
}
