// What a search says about its query: the predicted values of fields, and the likely duplicates.

import { record } from "../address.js";
import { el, fill, fillOptions } from "../dom.js";
import { chance, clip, spelled } from "../format.js";
import { nameOf } from "./card.js";
import { bar } from "./cluster.js";

const MOST_KEYS = 16;
const MOST_VALUES = 3;
const UNLIKELY = 0.05;

export class Decisions {
  #context;
  #trained;
  #chooser;
  #duplicates = el("section", { "aria-label": "Likely duplicates" });
  #predictions = el("div.predictions");

  /** The trained keys are always predicted. `changed()` follows the reader's choice of one more. */
  constructor(context, changed) {
    const { collection, build, params } = context;
    const keys = collection.metadata_keys;
    this.#context = context;
    this.#trained = keys.filter((key) => build?.options.predict?.includes(key));
    const others = keys.filter((key) => !this.#trained.includes(key));
    const prompt = this.#trained.length ? "Predict another field…" : "Predict a field…";
    this.#chooser = fillOptions(el("select.inline", { "aria-label": "Predict", hidden: !others.length }), [
      ["", prompt],
      ...others.map((key) => [key, clip(key, 40)]),
    ]);
    this.#chooser.value = others.includes(params.predict) ? params.predict : "";
    this.#chooser.addEventListener("change", () => {
      record({ predict: this.#chooser.value });
      changed();
    });
    const predictions =
      keys.length > 0 && el("section", { "aria-label": "Predictions" }, this.#predictions, this.#chooser);
    this.node = el("div.decisions", { hidden: true }, this.#duplicates, predictions);
  }

  /** The request's `predict`. */
  get keys() {
    return [this.#chooser.value, ...this.#trained].filter(Boolean).slice(0, MOST_KEYS).reverse();
  }

  /** `found` is what `Hits` has shown, or null. */
  show(found) {
    this.node.hidden = !found;
    const duplicate = (hit) =>
      el(
        "li",
        el(
          "a",
          { href: this.#context.href("document", { id: hit.id }) },
          el("bdi", nameOf(hit)),
          el("span.quiet", chance(hit.duplicate_probability)),
        ),
      );
    fill(
      this.#duplicates,
      found?.likely.length > 0 && [el("h2.eyebrow", "Likely duplicates"), el("ol.rows", found.likely.map(duplicate))],
    );
    fill(this.#predictions, Object.entries(found?.predictions ?? {}).map(prediction));
  }
}

function prediction([key, values]) {
  const row = ({ value, probability }) =>
    el("li", el("bdi", clip(spelled(value), 80)), bar(probability), el("span.quiet", chance(probability)));
  const likely = values.filter(({ probability }) => probability >= UNLIKELY).slice(0, MOST_VALUES);
  return el(
    "div",
    el("h2.eyebrow", "Predicted ", el("bdi", clip(key, 40))),
    likely.length ? el("ol.odds", likely.map(row)) : el("p.quiet", "No value is likely."),
  );
}
