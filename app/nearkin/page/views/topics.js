// What happened in a period: its documents clustered afresh, and the standing clusters that grew.

import { record } from "../address.js";
import { turns } from "../api.js";
import { el, fill, form, labelled } from "../dom.js";
import { clip, count, number } from "../format.js";
import { bar, clusterLink } from "../parts/cluster.js";
import { attempt, blank, waiting } from "../parts/notices.js";

const PRESETS = [
  ["7 days", 7],
  ["30 days", 30],
  ["Year", 365],
  ["All time", 0],
];
const TYPICAL = 3;

export async function topicsView(context) {
  const { api, collection, params, signal } = context;
  const [since, until] = [params.since, params.until].map((value) => el("input", { type: "date", value }));
  const results = el("div");
  const nextTurn = turns(signal);
  const presets = PRESETS.map(([label, days]) => {
    const start = days ? daysAgo(days - 1, collection.timezone) : "";
    const onclick = () => {
      [since.value, until.value] = [start, ""];
      choose();
    };
    return { start, node: el("button.secondary", { type: "button", onclick }, label) };
  });

  function choose() {
    record(period(), { step: true });
    attempt(results, load);
  }

  function period() {
    return { since: since.value, until: until.value, all: since.value || until.value ? null : 1 };
  }

  /** Resolves to the number of documents in the period. */
  async function load() {
    for (const { start, node } of presets) node.ariaPressed = String(since.value === start && !until.value);
    const date = { ...(since.value && { gte: since.value }), ...(until.value && { lte: until.value }) };
    fill(results, waiting("Finding the topics…"));
    const found = await api("topics", { body: { filter: date.gte || date.lte ? { date } : {} }, signal: nextTurn() });
    fill(results, report(context, found));
    return found.documents;
  }

  /** An archive has nothing from this week, so with no period given, the shortest that has documents is shown. */
  async function loadLatest() {
    for (const { start } of presets) {
      since.value = start;
      if (await load()) break;
    }
    record(period());
  }

  attempt(results, params.since || params.until || params.all ? load : loadLatest);
  const ready = el(
    "div.presets",
    { role: "group", "aria-label": "Recent periods" },
    presets.map(({ node }) => node),
  );
  return el(
    "div",
    el("header.heading", el("h1", "What happened"), el("p", "The documents of a period, grouped afresh into topics.")),
    form("form.period", choose, labelled("From", since), labelled("Until", until), el("button.primary", "Show"), ready),
    results,
  );
}

function report(context, { topics, documents, unplaced, growing, compared_with: compared }) {
  if (!documents)
    return blank(
      "No documents in this period",
      "Choose a longer one. Documents without a date count only under “All time”.",
    );
  if (!topics.length)
    return blank("No topics", `The period has ${count(documents, "document")}, with too little in common to form any.`);
  const topic = ({ label, keywords, size, documents: typical }) =>
    el(
      "li.card",
      el(
        "div.card-head",
        el("h3", { dir: "auto" }, label),
        el("span.score", bar(size / topics[0].size), count(size, "document")),
      ),
      el("p.tile-words", { dir: "auto" }, keywords.join(", ")),
      el("ul.topic-documents", typical.slice(0, TYPICAL).map(link)),
    );
  const link = ({ id, title, snippet }) =>
    el("li", { dir: "auto" }, el("a", { href: context.href("document", { id }) }, clip(title || snippet, 120)));
  const growth = (cluster) =>
    el(
      "li",
      clusterLink(context, cluster),
      el("span.facts", `${count(cluster.size, "document")}, where ${number(cluster.expected)} would be usual`),
    );
  const none = compared
    ? "No cluster is clearly above its usual share."
    : "There are no earlier documents to compare with.";
  const counts = `${count(topics.length, "topic")} in ${count(documents, "document")}`;
  return el(
    "div.columns.topics",
    el(
      "section",
      el("h2.summary", el("strong", counts), unplaced > 0 && el("span", `${number(unplaced)} in no topic`)),
      el("ol.cards", topics.map(topic)),
    ),
    el(
      "section",
      el("h2.summary", el("strong", "Clusters that grew")),
      el("ul.cards.growth", growing.length ? growing.map(growth) : el("li.quiet", none)),
    ),
  );
}

/** As YYYY-MM-DD, counted from today in the zone. */
function daysAgo(days, timeZone) {
  const parts = new Intl.DateTimeFormat("en", { timeZone }).formatToParts();
  const { year, month, day } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return new Date(Date.UTC(year, month - 1, day - days)).toISOString().slice(0, 10);
}
