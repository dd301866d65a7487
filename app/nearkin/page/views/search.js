// Paste a text, and see the documents like it.

import { button, el, fill } from "../dom.js";
import { clip, count } from "../format.js";
import { clusterLink, keywordList } from "../parts/cluster.js";
import { Filters } from "../parts/filters.js";
import { Hits, convincing } from "../parts/hits.js";
import { blank } from "../parts/notices.js";
import { queryBox, subjectOf } from "../parts/query.js";

const EXAMPLES = 5;

export async function searchView(context) {
  const { collection, api, href } = context;
  const { clusters } = await api("clusters");
  const placeholder = "Paste a ticket or an article, or type a few words";
  const box = queryBox(context, { placeholder, rows: 6, "data-focus": !context.params.q }, search);
  const filters = new Filters(context, clusters, search);
  const hits = new Hits(context, filters);
  const about = el("div.about");
  let introduction;

  function search() {
    const subject = subjectOf(box);
    if (subject) return hits.search({ ...subject, collapse: true }, describe);
    fill(about);
    hits.clear((introduction ??= introduce()));
  }

  function describe(found) {
    const cluster = found && convincing(found) && found.cluster;
    const onMap = el("a", { href: href("map", { q: box.value, filter: filters.value }) }, "Show the hits on the map");
    const parts = cluster && [
      el("h2.eyebrow", "Its cluster"),
      clusterLink(context, cluster),
      keywordList(cluster.keywords),
      onMap,
    ];
    fill(about, parts);
  }

  function introduce() {
    if (!collection.documents)
      return blank("No documents", `Add some with “nearkin index FILE -c ${collection.name}”.`);
    const list = el("ul.examples", { "aria-label": "Examples" });
    const use = (text) => {
      box.value = text;
      box.dispatchEvent(new Event("input"));
      box.focus();
    };
    examples(api, clusters).then((texts) =>
      fill(
        list,
        texts.map((text) =>
          el(
            "li",
            button(text, () => use(text), "example"),
          ),
        ),
      ),
    );
    const text = "The closest ones appear as you type, with their answers and the words that matched.";
    return blank(`Search ${count(collection.documents, "document")}`, text, list);
  }

  await search();
  return el(
    "div.columns.search",
    el("div.ask", el("h1.eyebrow", el("label", { for: "query" }, "Find documents like this")), box, filters.node),
    hits.node,
    about,
  );
}

/** The most typical title of each of a few clusters, from large to small. */
async function examples(api, clusters) {
  const step = Math.ceil(clusters.length / EXAMPLES);
  const asked = clusters.filter((_, rank) => rank % step === 0).map(({ id }) => api(`clusters/${id}`));
  const typical = (await Promise.allSettled(asked)).flatMap(({ value }) => value?.documents.slice(0, 1) ?? []);
  return typical.map(({ title, snippet }) => clip(title || snippet, 100));
}
