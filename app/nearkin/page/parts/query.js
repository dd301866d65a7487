// The box that a query is typed or pasted into.

import { record } from "../address.js";
import { el, fill } from "../dom.js";
import { markSpans } from "./marks.js";
import { caveat } from "./notices.js";

const PAUSE_MS = 120;

/** Keeps the text in the address, and calls `changed()` at each pause in the typing. */
export function queryBox({ params, signal }, attributes, changed) {
  const box = el("textarea.query", { id: "query", dir: "auto", spellcheck: "false", ...attributes }, params.q);
  let timer;
  const settle = () => {
    if (!timer) return;
    timer = clearTimeout(timer);
    record({ q: box.value, k: null, shown: null, lost: null });
    changed();
  };
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(settle, PAUSE_MS);
  });
  // A link that is followed within the pause must carry the whole text.
  box.addEventListener("change", settle);
  signal.addEventListener("abort", () => (timer = clearTimeout(timer)));
  return box;
}

/** What the API takes for the box's text, or null if it is blank. */
export function subjectOf(box) {
  return box.value.trim() ? { text: box.value.toWellFormed() } : null;
}

/** Says that the address stood for a text which it does not hold, until the reader gives one. */
export function lostQuery({ params }, box) {
  if (!params.lost) return null;
  const notice = caveat(
    "This address cannot show the search that it came from: the text was too long for a link, or the link was cut short. Ask for the text, and paste it here.",
  );
  notice.role = "alert";
  box.addEventListener("input", () => notice.remove());
  return notice;
}

/**
 * A text box cannot hold marks, so they are drawn on a copy of its text behind it.
 * Returns the `node` to show in the box's place, and `mark(text, spans)`, with spans in code points.
 */
export function markable(box) {
  const copy = el("div.query-marks", { dir: "auto", "aria-hidden": "true" });
  const hint = el("p.hint", { hidden: true }, "The marked part was searched for.");
  let pasted = true;

  function mark(text, spans) {
    const marked = spans.length > 0 && text === box.value.toWellFormed() && markSpans(text, spans);
    // Marks on every word would say nothing.
    const partial = marked && marked.some((part) => typeof part === "string" && /[\p{L}\p{N}]/u.test(part));
    fill(copy, partial && [marked, "\n"]);
    hint.hidden = !partial;
    reveal();
  }

  function reveal() {
    const first = copy.querySelector("mark");
    if (first && pasted) box.scrollTop = first.offsetTop - box.clientHeight / 3;
    copy.scrollTop = box.scrollTop;
  }

  box.addEventListener("scroll", () => (copy.scrollTop = box.scrollTop));
  box.addEventListener("input", (event) => {
    // While the reader types, the box must stay at the caret.
    pasted = event.inputType === "insertFromPaste" || event.inputType === "insertFromDrop";
    fill(copy);
  });
  // The first hits arrive before the box is laid out.
  new ResizeObserver(reveal).observe(box);
  return { node: [el("div.query-frame", copy, box), hint], mark };
}
