// The documents similar to a text or to a stored document.

import { current, record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill } from "../dom.js";
import { clip, count, percent } from "../format.js";
import { card } from "./card.js";
import { attempt, blank, caveat } from "./notices.js";

const LOW_CONFIDENCE = 0.5;
const LIKELY = 0.5;
const MOST_DUPLICATES = 5;
const MOST_WORDS = 6;
const PAGE = 10;
const MOST = 200;

/** Whether a `similar` response holds anything really like the query. */
export function convincing({ hits, confidence }) {
  return hits.length > 0 && confidence >= LOW_CONFIDENCE;
}

export class Hits {
  #context;
  #filters;
  #nextTurn;
  #summary = el("p.summary", { role: "status" });
  #body = el("div");
  #working = el("p.working", { hidden: true }, "Searching…");
  node = el("section.hits", { "aria-label": "Similar documents" }, this.#working, this.#summary, this.#body);

  constructor(context, filters) {
    this.#context = context;
    this.#filters = filters;
    this.#nextTurn = turns(context.signal);
  }

  /** Shows in place of hits what `load(signal)` resolves to. */
  replace(load) {
    return this.#work(async (signal) => {
      const content = await load(signal);
      signal.throwIfAborted();
      fill(this.#summary);
      fill(this.#body, content);
    });
  }

  /**
   * `subject` holds the request's `text` or `id`, and `options` its other fields. `shown` gets the response once it is on
   * the page, with the hits that are `likely` to be duplicates added, or null if the search failed.
   */
  search(subject, options, shown) {
    return this.#work(async (signal) => {
      const k = Math.min(MOST, Math.max(PAGE, parseInt(current().params.k) || 0));
      const ask = (fields) =>
        this.#context.api("similar", { body: { ...subject, filter: this.#filters.value, ...fields }, signal });
      const [found, duplicates] = await Promise.all([
        ask({ ...options, k, explain: true }),
        ask({ mode: "duplicate", k: MOST_DUPLICATES }),
      ]).catch((error) => {
        if (!signal.aborted) shown(null);
        throw error;
      });
      found.likely = duplicates.hits.filter((hit) => hit.duplicate_probability >= LIKELY);
      const more = async () => {
        record({ k: k + PAGE });
        await this.search(subject, options, shown);
        this.#body.querySelectorAll("h3 a")[k]?.focus();
      };
      this.#show(found, found.hits.length === k && k < MOST && more);
      shown(found);
    });
  }

  /** What is on the page stays there, dimmed, until `work(signal)` replaces it. */
  #work(work) {
    return attempt(this.#body, async () => {
      const signal = this.#nextTurn();
      this.#busy(true);
      try {
        await work(signal);
      } catch (error) {
        if (!signal.aborted) fill(this.#summary);
        throw error;
      } finally {
        if (!signal.aborted) this.#busy(false);
      }
    });
  }

  #busy(busy) {
    this.node.ariaBusy = String(busy);
    this.#working.hidden = !busy;
  }

  #show(found, more) {
    const [context, filters] = [this.#context, this.#filters];
    filters.noteLanguages(found.hits);
    const draw = (hit) =>
      card(context, hit, {
        filter: filters.value,
        narrow: (key, value) => filters.narrow(key, value),
        duplicate: found.likely.find(({ id }) => id === hit.id)?.duplicate_probability,
        languages: filters.hasLanguages,
      });
    const list = el("ol.cards", found.hits.map(draw));
    if (convincing(found)) {
      const confidence = el(
        "span",
        { title: "How likely it is that anything here is really like the query" },
        `Confidence ${percent(found.confidence)}`,
      );
      fill(this.#summary, el("strong", `The ${closest(found)}`), confidence);
      fill(this.#body, wordRemarks(found), caveats(found), list, more && button("Show more", more, "secondary"));
      return;
    }
    const advice = filters.isEmpty
      ? "Nothing in this collection is really like this."
      : "Nothing that the filters allow is really like this. Try removing one.";
    const anyway =
      found.hits.length > 0 && el("details.anyway", el("summary", `Show the ${closest(found)} anyway`), list);
    fill(this.#summary, el("span.unseen", "No similar documents"));
    fill(this.#body, caveats(found), blank("Nothing similar", advice, wordRemarks(found)), anyway);
  }
}

function closest({ hits }) {
  return hits.length === 1 ? "closest document" : count(hits.length, "closest document");
}

/** The query's words that were taken for typos, and those that no document has. */
function wordRemarks({ explain: { corrections, unknown_words: unknown } }) {
  const word = (text) => el("bdi", clip(text, 40));
  const remark = (label, items) =>
    items.length > 0 &&
    el(
      "span",
      `${label} `,
      items.slice(0, MOST_WORDS).map((item, index) => [index > 0 && ", ", item]),
      items.length > MOST_WORDS && ` and ${items.length - MOST_WORDS} more`,
    );
  const remarks = [
    remark(
      "Corrected:",
      Object.entries(corrections).map(([typed, meant]) => [word(typed), " → ", word(meant)]),
    ),
    remark("In no document:", unknown.filter((each) => !Object.hasOwn(corrections, each)).map(word)),
  ];
  return remarks.some(Boolean) && el("p.facts.words", remarks);
}

function caveats({ build, stale }) {
  if (stale) return caveat("So much has changed since the last build that the newest documents wait for a reindex.");
  return !build && caveat("This collection has no build yet, so it is searched by words alone.");
}
