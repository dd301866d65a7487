// The groups of documents that report the very same thing.

import { record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill, fillOptions } from "../dom.js";
import { chance, count, number, percent } from "../format.js";
import { Filters } from "../parts/filters.js";
import { COSTLY_DOCUMENTS, groupCard } from "../parts/groups.js";
import { attempt, blank, heading, waiting } from "../parts/notices.js";
import { PAGE, pagedList } from "../parts/paging.js";

const THRESHOLDS = ["0.5", "0.8", "0.95"];
const MOST_GROUPS = 1000;

/** The last result, for Back from a document. It is used while the request and the collection stay the same. */
let latest;

export async function duplicatesView(context) {
  const { api, collection, params, signal } = context;
  const results = el("div");
  const filters = new Filters(context, refresh);
  const threshold = fillOptions(
    el("select.inline", { "aria-label": "Least probability" }),
    THRESHOLDS.map((each) => [each, `At least ${percent(each)} likely`]),
  );
  threshold.value = THRESHOLDS.includes(params.least) ? params.least : THRESHOLDS[0];
  threshold.addEventListener("change", () => {
    record({ least: threshold.value, shown: null, open: null, members: null });
    refresh();
  });
  const nextTurn = turns(signal);

  function refresh({ asked = false } = {}) {
    const turn = nextTurn();
    const body = { filter: filters.value, min_probability: Number(threshold.value), limit: MOST_GROUPS };
    const request = JSON.stringify([collection, body]);
    if (!asked && latest?.request !== request && collection.documents > COSTLY_DOCUMENTS) {
      const start = button("Find the duplicates", () => refresh({ asked: true }), "primary");
      const cost = "Comparing them takes a while. A filter, such as a range of dates, makes it quicker.";
      return fill(results, blank(`${count(collection.documents, "document")} in the collection`, cost, start));
    }
    attempt(results, async () => {
      fill(results, waiting("Comparing the documents…"));
      if (latest?.request !== request) latest = { request, response: await api("duplicates", { body, signal: turn }) };
      fill(results, await report(context, latest.response));
    });
  }

  refresh();
  return el(
    "div.reading",
    heading("Duplicates", "Documents that report the very same problem or event, likeliest first."),
    el("div.scope.beside", filters.node, threshold),
    results,
  );
}

async function report(context, { groups, total, documents }) {
  if (!total) return blank("No duplicates", `None was found among ${count(documents, "document")}.`);
  const draw = ({ ids, label, probability }) =>
    groupCard(context, {
      id: ids[0],
      label,
      size: ids.length,
      aside: el("span.score", `${chance(probability)} likely`),
      read: (cursor, limit) => members(context, slice(ids, cursor, Math.min(limit, 5 * PAGE))),
      times: true,
    });
  const { node } = await pagedList({ read: async (cursor, limit) => slice(groups, cursor, limit), draw });
  const counts = el("strong", `${count(total, "group")} in ${count(documents, "document")}`);
  const cut = total > groups.length && el("span", `The first ${number(groups.length)} are listed`);
  return el("section", el("h2.summary", counts, cut), node);
}

function slice(all, cursor, limit) {
  const end = (cursor ?? 0) + limit;
  return { items: all.slice(end - limit, end), next: end < all.length ? end : null, total: all.length };
}

async function members({ api }, { items, next, total }) {
  // A document may have been deleted since the groups were found.
  const read = (id) =>
    api(`documents/${encodeURIComponent(id)}`).catch((error) =>
      error.status === 404 ? { id } : Promise.reject(error),
    );
  return { documents: await Promise.all(items.map(read)), next_cursor: next, total };
}
