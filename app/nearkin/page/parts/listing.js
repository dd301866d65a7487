// The documents that a filter allows, a page at a time.

import { el } from "../dom.js";
import { count } from "../format.js";
import { card } from "./card.js";
import { blank } from "./notices.js";
import { documentPage, pagedList } from "./paging.js";

/** Resolves to the list under its count. `options` are those of a `card`. */
export async function listing(context, filter, signal, options) {
  const { node, first } = await pagedList({
    read: (cursor, limit) => context.api("documents", { query: { filter, cursor, limit }, signal }).then(documentPage),
    draw: (found) => card(context, found, options),
  });
  if (!first.total) return blank("No documents", "The filters allow none. Try removing one.");
  return [el("h2.summary", el("strong", count(first.total, "document")), el("span", "By id")), node];
}
