// A list that grows by a page at a time.

import { current, record } from "../address.js";
import { button, el, fill } from "../dom.js";
import { number } from "../format.js";
import { attempt } from "./notices.js";

export const PAGE = 20;
const MOST_AT_ONCE = 1000;

/**
 * Resolves to the list's `node` and its `first` page. The address parameter `param` keeps how many items are shown,
 * so that Back and reload return to them.
 *
 * `read(cursor, limit)` resolves to a page, `{items, next, total}`, where `next` is the following page's cursor or null.
 * `draw(item)` gives an `li`.
 */
export async function pagedList({ read, draw, param = "shown" }) {
  const [list, foot, trouble] = [el("ol.cards"), el("div.actions.more"), el("div")];
  let loading = false;

  function append({ items, next, total }) {
    list.append(...items.map(draw));
    const progress = total && el("span.quiet", `${number(list.children.length)} of ${number(total)}`);
    fill(
      foot,
      next !== null && [button("Show more", () => attempt(trouble, () => extend(next)), "secondary"), progress],
    );
  }

  async function extend(cursor) {
    if (loading) return;
    const before = list.children.length;
    [loading, foot.ariaBusy] = [true, "true"];
    append(await read(cursor, PAGE).finally(() => ([loading, foot.ariaBusy] = [false, "false"])));
    if (!list.isConnected) return;
    fill(trouble);
    record({ [param]: list.children.length });
    list.children[before]?.querySelector("a, button")?.focus({ preventScroll: true });
  }

  const first = await read(null, Math.min(MOST_AT_ONCE, Math.max(PAGE, parseInt(current().params[param]) || 0)));
  append(first);
  return { node: el("div", list, foot, trouble), first };
}

/** A response with `documents` and `next_cursor`, as a page. */
export function documentPage({ documents, next_cursor: next, total }) {
  return { items: documents, next, total };
}
