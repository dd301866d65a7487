// A story, topic or incident in a list. It opens in place to show its members.

import { current, record } from "../address.js";
import { button, el, fill } from "../dom.js";
import { count } from "../format.js";
import { card, nameOf } from "./card.js";
import { attempt, waiting } from "./notices.js";
import { documentPage, pagedList } from "./paging.js";

/** Past this size, grouping a whole collection keeps a server busy for long, and is done only when asked for. */
export const COSTLY_DOCUMENTS = 20_000;

/**
 * `id` names the group in the address, where at most one is open. `read(cursor, limit)` resolves to a response with its
 * members. `aside` stands beside the label and `details` under it. The `typical` documents show while it is closed.
 */
export function groupCard(context, { id, label, size, aside, details, typical = [], read, times }) {
  const link = (found) =>
    el("li", { dir: "auto" }, el("a", { href: context.href("document", { id: found.id }) }, nameOf(found)));
  const preview = typical.length > 0 && el("ul.typical", typical.map(link));
  const toggle = button("", choose);
  const members = el("div.members");
  const node = el(
    "li.card.group",
    el("div.card-head", el("h3", { dir: "auto" }, label), aside),
    details,
    preview,
    toggle,
    members,
  );

  function choose() {
    const opening = toggle.ariaExpanded === "false";
    const { top } = node.getBoundingClientRect();
    for (const other of node.parentNode.children) other.dispatchEvent(new Event("groupclose"));
    record({ open: opening ? id : null, members: null });
    show(opening);
    // Closing a group above this one must not move it from under the reader.
    scrollBy(0, node.getBoundingClientRect().top - top);
  }

  function show(open) {
    toggle.ariaExpanded = String(open);
    toggle.textContent = open ? "Hide the documents" : `Show the ${count(size, "document")}`;
    if (preview) preview.hidden = open;
    const place = el("div", open && waiting("Loading…"));
    fill(members, open && place);
    if (!open) return;
    attempt(place, async () => {
      const list = await pagedList({
        read: (cursor, limit) => read(cursor, limit).then(documentPage),
        draw: (found) => card(context, found, { times }),
        param: "members",
      });
      fill(place, list.node);
    });
  }

  node.addEventListener("groupclose", () => show(false));
  show(current().params.open === String(id));
  return node;
}
