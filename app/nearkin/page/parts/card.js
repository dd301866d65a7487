// One document in a list: a hit, or a typical document of a cluster or topic.

import { button, el } from "../dom.js";
import { clip, count, day, spelled } from "../format.js";
import { bar, clusterLink } from "./cluster.js";
import { markSpans, markTitle } from "./marks.js";

const MOST_TAGS = 4;
const LONGEST_TAG = 40;

/** `narrow(key, value)`, if given, is called when the reader picks a metadata value. `filter` follows the link. */
export function card(context, found, { narrow, filter } = {}) {
  const { id, title, snippet, answer, explain, score, duplicates } = found;
  const href = context.href("document", { id, filter });
  const heading = clip(title || id, 200);
  const tags = Object.entries(found.metadata ?? {})
    .filter(
      ([, value]) =>
        value !== null && value !== "" && typeof value !== "object" && spelled(value).length <= LONGEST_TAG,
    )
    .slice(0, MOST_TAGS);
  return el(
    "li.card",
    el(
      "div.card-head",
      el("h3", { dir: "auto" }, el("a", { href }, explain && title ? markTitle(heading, found) : heading)),
      score !== undefined && el("span.score", { title: scoreParts(found) }, bar(score), score.toFixed(2)),
    ),
    snippet && snippet !== title && el("p.snippet", { dir: "auto" }, markSpans(snippet, explain?.marks ?? [])),
    answer && answerBlock(answer, 500),
    el(
      "p.facts",
      title && el("bdi.id", clip(id, LONGEST_TAG)),
      found.date && el("time", { datetime: found.date }, day(found.date, context.collection.timezone)),
      found.cluster && clusterLink(context, found.cluster),
      tags.map(([key, value]) => tag(key, spelled(value), narrow)),
      duplicates > 0 && el("a", { href }, `and ${count(duplicates, "near-identical document")}`),
    ),
  );
}

/** Shows up to `length` characters, and copies them all. */
export function answerBlock(answer, length) {
  const copy = button("Copy", async () => {
    copy.textContent = await navigator.clipboard.writeText(answer).then(
      () => "Copied",
      () => "Not copied",
    );
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  // Browsers offer the clipboard only over HTTPS and on loopback.
  const head = el("div.answer-head", el("span.eyebrow", "Answer"), navigator.clipboard && copy);
  return el("div.answer", head, longText(answer, length));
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

function tag(key, value, narrow) {
  const content = [el("bdi.tag-key", clip(key, LONGEST_TAG)), " ", el("bdi", value)];
  if (!narrow) return el("span.tag", content);
  return el("button.tag", { type: "button", title: "Show only these", onclick: () => narrow(key, value) }, content);
}

function scoreParts({ explain }) {
  const names = { dense: "meaning", lexical: "words", subword: "spelling", pretrained: "pretrained model", answer: "answer" };
  const parts = Object.entries(explain?.channels ?? {}).map(
    ([name, part]) => `${names[name] ?? name} ${part.toFixed(2)}`,
  );
  return `Score: ${parts.join(" + ")}`;
}
