// A stored text or answer, shown as plain text.

import { button, el } from "../dom.js";
import { clip } from "../format.js";
import { readable } from "../markup.js";

/** Shows up to `length` characters, and copies them all. `source` keeps any HTML tags. */
export function answerBlock(answer, length, { source = false } = {}) {
  const text = source ? answer : readable(answer);
  return el(
    "div.answer",
    el("div.answer-head", el("span.eyebrow", "Answer"), copyButton(text)),
    longText(text, length),
  );
}

/** Null where the browser offers no clipboard, which it does only over HTTPS and on loopback. */
export function copyButton(text) {
  const copy = button("Copy", async () => {
    copy.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Not copied",
    );
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  return navigator.clipboard ? copy : null;
}

/** A paragraph of up to `length` characters, which the reader can extend to the whole text. */
export function longText(text, length) {
  const extend = () => {
    paragraph.replaceChildren(text);
    paragraph.focus({ preventScroll: true });
  };
  const rest = text.length > length && [" ", button("Show all", extend)];
  const paragraph = el("p.text", { dir: "auto", tabindex: -1 }, clip(text, length), rest);
  return paragraph;
}
