// What a period was about: its documents clustered afresh, and the collection's clusters that grew.

import { el } from "../dom.js";
import { count, number } from "../format.js";
import { bar, clusterLink } from "../parts/cluster.js";
import { groupCard } from "../parts/groups.js";
import { blank, heading } from "../parts/notices.js";
import { emptyPeriod, overPeriod } from "../parts/period.js";

const TYPICAL = 3;

export async function topicsView(context) {
  async function find(filter, signal) {
    const response = await context.api("topics", { body: { filter, max_ids: 0 }, signal });
    return { node: report(context, filter, response), found: response.topics.length > 0 };
  }

  return el(
    "div",
    heading("Topics", "What a period was about: its documents, grouped afresh by subject."),
    overPeriod(context, "Finding the topics…", find),
  );
}

function report(context, filter, { topics, documents, unplaced, growing, compared_with: compared }) {
  if (!documents) return emptyPeriod();
  if (!topics.length)
    return blank("No topics", `The period has ${count(documents, "document")}, with too little in common to form any.`);
  const topic = ({ rank, label, keywords, size, documents: typical }) =>
    groupCard(context, {
      id: rank,
      label,
      size,
      aside: el("span.score", bar(size / topics[0].size), number(size)),
      details: el("p.tile-words", { dir: "auto" }, keywords.join(", ")),
      typical: typical.slice(0, TYPICAL),
      read: (cursor, limit) => context.api(`topics/${rank}/members`, { body: { filter, cursor, limit } }),
    });
  const growth = (cluster) =>
    el(
      "li",
      clusterLink(context, cluster, filter),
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
