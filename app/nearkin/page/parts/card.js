// One document in a list: a hit, a preview, or a stored document.

import { el } from "../dom.js";
import { chance, clip, count, day, language, moment, opening, spelled } from "../format.js";
import { readable } from "../markup.js";
import { bar, clusterLink } from "./cluster.js";
import { METADATA } from "./conditions.js";
import { markSpans, markTitle } from "./marks.js";
import { answerBlock } from "./text.js";

const MOST_TAGS = 4;
const LONGEST_TAG = 40;
const LONGEST_HEADING = 200;
const LONGEST_SNIPPET = 240;

/** The document's title, or else its first words. */
export function nameOf({ id, title, snippet, text }) {
  return title?.trim() ? clip(title, LONGEST_HEADING) : opening(snippet ?? readable(text ?? "")) || id;
}

/**
 * All options may be left out. `narrow(key, value)` is called when the reader picks a value to filter by, and `filter`
 * follows the link. `duplicate` is the probability that this is a duplicate of the query. `languages` shows the
 * document's language, and `times` its time of day.
 */
export function card(context, found, { narrow, filter, duplicate, languages, times } = {}) {
  const { id, title, answer, explain, score, date } = found;
  const snippet = found.snippet ?? opening(readable(found.text ?? ""), LONGEST_SNIPPET);
  const marked = markSpans(snippet, explain?.marks ?? []);
  const titled = Boolean(title?.trim());
  const href = context.href("document", { id, filter });
  // With no title, the text itself leads to the document.
  const heading = titled ? (explain ? markTitle(nameOf(found), found) : nameOf(found)) : snippet ? marked : id;
  const prose = !titled && snippet.length > LONGEST_HEADING / 2;
  return el(
    "li.card",
    el(
      "div.card-head",
      el(prose ? "h3.prose" : "h3", { dir: "auto" }, el("a", { href }, heading)),
      score !== undefined && el("span.score", { title: scoreParts(found) }, bar(score), score.toFixed(2)),
    ),
    titled && snippet && snippet !== title && el("p.snippet", { dir: "auto" }, marked),
    answer && answerBlock(answer, 500),
    el(
      "p.facts",
      duplicate && el("span.badge.notable", `Likely duplicate ${chance(duplicate)}`),
      el("bdi.id", clip(id, LONGEST_TAG)),
      date && el("time", { datetime: date }, (times ? moment : day)(date, context.collection.timezone)),
      found.cluster && clusterLink(context, found.cluster),
      languages &&
        found.language &&
        tag("language", language(found.language), narrow?.bind(null, "language", found.language)),
      tagsOf(found.metadata ?? {}).map(([key, value]) => tag(key, value, narrow?.bind(null, METADATA + key, value))),
    ),
    folded(context, found, filter),
  );
}

/** The first few short values, as [key, spelling] pairs. Each item of a list is a value. */
function tagsOf(metadata) {
  return Object.entries(metadata)
    .flatMap(([key, values]) =>
      [values]
        .flat()
        .slice(0, 2)
        .map((value) => [key, value]),
    )
    .filter(([, value]) => value !== "" && typeof value !== "object" && spelled(value).length <= LONGEST_TAG)
    .slice(0, MOST_TAGS)
    .map(([key, value]) => [key, spelled(value)]);
}

function tag(key, value, onclick) {
  const content = [el("bdi.tag-key", clip(key, LONGEST_TAG)), " ", el("bdi", value)];
  if (!onclick) return el("span.tag", content);
  return el("button.tag", { type: "button", title: "Show only these", onclick }, content);
}

/** The documents that `collapse` folded into this hit. */
function folded({ href }, { duplicate_ids: ids }, filter) {
  if (!ids?.length) return null;
  const link = (id) => el("a", { href: href("document", { id, filter }) }, el("bdi", clip(id, LONGEST_TAG)));
  return el(
    "details.folded",
    el("summary", `${count(ids.length, "more document")} like it`),
    el("p.facts", ids.map(link)),
  );
}

function scoreParts({ explain }) {
  const names = {
    dense: "meaning",
    lexical: "words",
    subword: "spelling",
    pretrained: "pretrained model",
    answer: "answer",
  };
  const parts = Object.entries(explain?.channels ?? {}).map(
    ([name, part]) => `${names[name] ?? name} ${part.toFixed(2)}`,
  );
  return `Score: ${parts.join(" + ")}`;
}
