// The box that a query is typed or pasted into.

import { record } from "../address.js";
import { el } from "../dom.js";

const PAUSE_MS = 120;

/** Keeps the text in the address, and calls `changed()` at each pause in the typing. */
export function queryBox({ params, signal }, attributes, changed) {
  const box = el("textarea.query", { id: "query", dir: "auto", spellcheck: "false", ...attributes }, params.q);
  let timer;
  const settle = () => {
    if (!timer) return;
    timer = clearTimeout(timer);
    record({ q: box.value, k: null });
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
