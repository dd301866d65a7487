// The documents similar to a text or to a stored document.

import { current, record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill } from "../dom.js";
import { clip, count, percent } from "../format.js";
import { card } from "./card.js";
import { attempt, blank } from "./notices.js";

const LOW_CONFIDENCE = 0.5;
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
  node = el("section.hits", { "aria-label": "Similar documents" }, this.#summary, this.#body);

  constructor(context, filters) {
    this.#context = context;
    this.#filters = filters;
    this.#nextTurn = turns(context.signal);
  }

  /** Shows `content` in place of hits. */
  clear(content) {
    this.#nextTurn();
    fill(this.#summary);
    fill(this.#body, content);
  }

  /** `subject` holds the request's `text` or `id`. `shown` gets the response once it is on the page, or null. */
  search(subject, shown) {
    return attempt(this.#body, async () => {
      const k = Math.min(MOST, Math.max(PAGE, parseInt(current().params.k) || 0));
      const body = { ...subject, k, filter: this.#filters.value, explain: true };
      const found = await this.#context.api("similar", { body, signal: this.#nextTurn() }).catch((error) => {
        if (error.name !== "AbortError") {
          fill(this.#summary);
          shown(null);
        }
        throw error;
      });
      const more = async () => {
        record({ k: k + PAGE });
        await this.search(subject, shown);
        this.#body.querySelectorAll("h3 a")[k]?.focus();
      };
      this.#show(found, found.hits.length === k && k < MOST && more);
      shown(found);
    });
  }

  #show(found, more) {
    const filters = this.#filters;
    filters.learn(found.hits);
    const options = { filter: filters.value, narrow: (key, value) => filters.narrow(key, value) };
    const list = el(
      "ol.cards",
      found.hits.map((hit) => card(this.#context, hit, options)),
    );
    if (convincing(found)) {
      const confidence = el(
        "span",
        { title: "How likely it is that anything here is really like the query" },
        `Confidence ${percent(found.confidence)}`,
      );
      fill(this.#summary, el("strong", `The ${closest(found)}`), confidence, corrections(found));
      fill(this.#body, caveats(found), list, more && button("Show more", more, "secondary"));
      return;
    }
    const filtered = Object.keys(filters.value).length > 0;
    const advice = filtered
      ? "Nothing that the filters allow is really like this. Try removing one."
      : "Nothing in this collection is really like this.";
    const anyway =
      found.hits.length > 0 && el("details.anyway", el("summary", `Show the ${closest(found)} anyway`), list);
    fill(this.#summary, el("span.unseen", "No similar documents"));
    fill(this.#body, caveats(found), blank("Nothing similar", advice), anyway);
  }
}

function closest({ hits }) {
  return hits.length === 1 ? "closest document" : count(hits.length, "closest document");
}

function corrections({ explain }) {
  const words = Object.values(explain.corrections);
  return words.length > 0 && el("span", "Also searched for ", el("em", clip(words.join(", "), 80)));
}

function caveats({ build, stale }) {
  if (stale)
    return el("p.caveat", "So much has changed since the last build that the newest documents wait for a reindex.");
  return !build && el("p.caveat", "This collection has no build yet, so it is searched by words alone.");
}
