// The documents of a period, grouped by the event that they tell of.

import { current, record } from "../address.js";
import { el, fill, fillOptions } from "../dom.js";
import { count, day, moment, number } from "../format.js";
import { COSTLY_DOCUMENTS, groupCard } from "../parts/groups.js";
import { attempt, blank, heading } from "../parts/notices.js";
import { pagedList } from "../parts/paging.js";
import { emptyPeriod, overPeriod } from "../parts/period.js";

const ORDERS = [
  ["size", "Largest first"],
  ["latest", "Latest first"],
];
const TWO_DAYS_MS = 2 * 86_400_000;

export async function storiesView(context) {
  const incidents = el("a", { href: context.href("incidents") }, "incidents");
  return el(
    "div",
    heading("Stories", "Documents about one and the same event. For sudden bursts, see the ", incidents, "."),
    overPeriod(context, "Finding the stories…", (filter, signal) => find(context, filter, signal), {
      costly: context.collection.documents > COSTLY_DOCUMENTS,
    }),
  );
}

async function find(context, { date, ...others }, signal) {
  const scope = { since: date?.gte, until: date?.lte, filter: others };
  const order = fillOptions(el("select.inline", { "aria-label": "Order" }), ORDERS);
  order.value = current().params.order === "latest" ? "latest" : "size";

  async function read(offset, limit) {
    const body = { ...scope, order: order.value, offset: offset ?? 0, limit, max_ids: 0 };
    const response = await context.api("stories", { body, signal });
    return { ...response, items: response.stories, next: response.next_offset };
  }

  const load = () => pagedList({ read, draw: (story) => storyCard(context, scope, story) });
  const { node, first } = await load();
  const { total, documents, alone } = first;
  if (!documents) return { node: emptyPeriod(), found: false };
  if (!total) {
    const cause = `The period has ${count(documents, "document")}, and no two are about the same event.`;
    return { node: blank("No stories", cause), found: false };
  }
  const list = el("div", node);
  order.addEventListener("change", () => {
    record({ order: order.value, shown: null });
    attempt(list, async () => fill(list, (await load()).node));
  });
  const counts = el("strong", `${count(total, "story", "stories")} in ${count(documents, "document")}`);
  const summary = el("div.summary", counts, alone > 0 && el("span", `${number(alone)} in no story`), order);
  return { node: el("section.stories", summary, list), found: true };
}

function storyCard(context, scope, story) {
  const { id, label, size } = story;
  const path = `stories/${encodeURIComponent(id)}/members`;
  return groupCard(context, {
    id,
    label,
    size,
    details: timeline(story, context.collection.timezone),
    read: (cursor, limit) => context.api(path, { body: { ...scope, cursor, limit } }),
    times: true,
  });
}

/** A bar for each slice of the story's time, between its first and last dates. */
function timeline({ first, last, timeline: counts }, zone) {
  if (!first) return null;
  const spell = new Date(last) - new Date(first) < TWO_DAYS_MS ? moment : day;
  const ends = [...new Set([first, last].map((date) => spell(date, zone)))];
  const most = Math.max(...counts);
  return el(
    "div.timeline",
    { role: "img", "aria-label": `Documents over time, ${ends.join(" to ")}: ${counts.join(", ")}` },
    el(
      "div.slices",
      counts.map((size) => el("span", { "--share": size / most, title: count(size, "document") })),
    ),
    el(
      "div.ends",
      ends.map((end) => el("span", end)),
    ),
  );
}
