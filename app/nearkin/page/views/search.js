// Paste a text, and see the documents like it.

import { record } from "../address.js";
import { button, el, fill } from "../dom.js";
import { count } from "../format.js";
import { nameOf } from "../parts/card.js";
import { clusterLink, keywordList } from "../parts/cluster.js";
import { Decisions } from "../parts/decisions.js";
import { Filters } from "../parts/filters.js";
import { Hits, convincing } from "../parts/hits.js";
import { listing } from "../parts/listing.js";
import { blank } from "../parts/notices.js";
import { lostQuery, markable, queryBox, subjectOf } from "../parts/query.js";

const EXAMPLES = 5;

export async function searchView(context) {
  const { href, params } = context;
  const placeholder = "Paste a ticket or an article, or type a few words";
  const box = queryBox(context, { placeholder, rows: 6, "data-focus": !params.q }, search);
  const marks = markable(box);
  const filters = new Filters(context, search);
  const decisions = new Decisions(context, search);
  const hits = new Hits(context, filters);
  const about = el("div.about");
  const byAnswer = el("input", { type: "checkbox", checked: params.fold === "answer" });
  const folding = el("label.check", { hidden: true }, byAnswer, "One hit for each answer");
  let introduction;

  function search() {
    const subject = subjectOf(box);
    if (subject) {
      const options = { collapse: byAnswer.checked ? "answer" : true, predict: decisions.keys };
      return hits.search(subject, options, (found) => describe(subject.text, found));
    }
    describe("", null);
    if (filters.isEmpty) return hits.replace(() => (introduction ??= introduce(context, box)));
    const options = { narrow: (key, value) => filters.narrow(key, value) };
    return hits.replace((signal) => listing(context, filters.value, signal, options));
  }

  function describe(text, found) {
    const answers = found?.hits.map(({ answer }) => answer).filter(Boolean) ?? [];
    folding.hidden =
      !byAnswer.checked && document.activeElement !== byAnswer && new Set(answers).size === answers.length;
    marks.mark(text, found?.explain.matched ?? []);
    decisions.show(found);
    const cluster = found && convincing(found) && found.cluster;
    fill(
      about,
      cluster && [
        el("h2.eyebrow", "Its cluster"),
        clusterLink(context, cluster),
        keywordList(cluster.keywords),
        el("a", { href: href("map", { q: text, filter: filters.value }) }, "Show the hits on the map"),
      ],
    );
  }

  byAnswer.addEventListener("change", () => {
    record({ fold: byAnswer.checked ? "answer" : null });
    search();
  });
  await search();
  const title = el("h1.eyebrow", el("label", { for: "query" }, "Find documents like this"));
  return el(
    "div.columns.search",
    el("div.ask", title, marks.node, lostQuery(context, box), filters.node, folding, decisions.node),
    hits.node,
    about,
  );
}

function introduce({ collection, clusters, api, href }, box) {
  if (!collection.documents)
    return blank("No documents", "This collection is empty.", el("a", { href: href("import") }, "Import a file"));
  const list = el("ul.examples", { "aria-label": "Examples" });
  const use = (text) => {
    box.value = text;
    box.dispatchEvent(new Event("input"));
    box.focus();
  };
  const item = (text) =>
    el(
      "li",
      button(text, () => use(text), "example"),
    );
  examples(api, clusters).then((texts) => fill(list, texts.map(item)));
  const text = "The closest ones appear as you type, with their answers and the words that matched.";
  return blank(`Search ${count(collection.documents, "document")}`, text, list);
}

/** The most typical title of each of a few clusters, from large to small. */
async function examples(api, clusters) {
  const step = Math.ceil(clusters.length / EXAMPLES);
  const asked = clusters.filter((_, rank) => rank % step === 0).map(({ id }) => api(`clusters/${id}`));
  return (await Promise.allSettled(asked)).flatMap(({ value }) => value?.documents.slice(0, 1) ?? []).map(nameOf);
}
