// A table, which on a phone becomes a block for each row.

import { el } from "../dom.js";

/** `columns` are `[heading, content(row), "numeric" or nothing]`. */
export function table(label, columns, rows) {
  const head = ([heading, , kind]) => el("th", { scope: "col", class: kind }, heading);
  const line = (row) =>
    el(
      "tr",
      columns.map(([heading, content, kind]) => el("td", { "data-heading": heading, class: kind }, content(row))),
    );
  return el(
    "div.scroller",
    el("table", { "aria-label": label }, el("thead", el("tr", columns.map(head))), el("tbody", rows.map(line))),
  );
}
