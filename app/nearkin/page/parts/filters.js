// The filter in force, as chips, with what the reader should know about its effect.

import { record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill } from "../dom.js";
import { clip, count, language, spelled } from "../format.js";
import { METADATA, conditionsOf, filterOf, reversedRange, withCondition } from "./conditions.js";
import { PRESENCE, fieldName, filterForm, operatorName } from "./filter-form.js";
import { caveat } from "./notices.js";

/** Whether `language` means the detected language. A metadata key of that name takes its place. */
function hasOwnLanguage({ collection }) {
  return !collection.metadata_keys.includes("language");
}

/** Resolves to a sentence on the undated documents that a filter's dates leave out, or to null if there are none. */
export async function undatedRemark({ api }, filter, signal) {
  const query = { filter: { ...filter, date: { exists: false } }, limit: 1 };
  // What is wrong with a filter or the server is reported by the view's main request.
  const { total } = await api("documents", { query, signal }).catch(() => ({}));
  if (!total) return null;
  return `${count(total, "document")} with no date ${total === 1 ? "is" : "are"} left out.`;
}

export class Filters {
  #context;
  #changed;
  #nextTurn;
  #without;
  #languages;
  #chips = el("ul.chips", { "aria-label": "Filters" });
  #editor = el("div");
  #remark = el("div", { "aria-live": "polite" });
  #add;

  /**
   * `value` is the API's filter object. It is kept in the address, and `changed()` follows each change.
   * `without` is a key that the view sets by itself.
   */
  constructor(context, changed, { without } = {}) {
    const { build, params, signal } = context;
    this.value = params.filter;
    this.#context = context;
    this.#changed = changed;
    this.#nextTurn = turns(signal);
    this.#without = without;
    this.#languages = new Set(build?.languages);
    this.#add = button("Add a filter", () => (this.#editor.firstChild ? this.#close() : this.#open()), "add");
    this.#add.ariaExpanded = "false";
    this.node = el("div.filters", el("div.chip-row", this.#chips, this.#add), this.#editor, this.#remark);
    this.#show();
  }

  get isEmpty() {
    return Object.keys(this.value).length === 0;
  }

  /** Whether documents differ in language, as far as the build and the hits so far show. */
  get hasLanguages() {
    return this.#languages.size > 1 && hasOwnLanguage(this.#context);
  }

  noteLanguages(hits) {
    for (const hit of hits) if (hit.language) this.#languages.add(hit.language);
  }

  narrow(key, value) {
    this.#set(withCondition(this.value, { key, operator: "is", value }));
  }

  #set(value) {
    this.value = value;
    record({ filter: value, shown: null, open: null, members: null }, { step: true });
    this.#show();
    this.#close();
    this.#changed();
  }

  #show() {
    const conditions = conditionsOf(this.value);
    const chip = (condition) => {
      const text = this.#describe(condition);
      const onclick = () => this.#set(filterOf(conditions.filter((each) => each !== condition)));
      return el("li", el("button.chip", { type: "button", "aria-label": `Remove: ${text}`, onclick }, text));
    };
    fill(this.#chips, conditions.map(chip));
    this.#explain(conditions);
  }

  async #explain(conditions) {
    const signal = this.#nextTurn();
    const [low, high] = reversedRange(conditions) ?? [];
    fill(this.#remark);
    if (low) {
      const swap = () => {
        [low.value, high.value] = [high.value, low.value];
        this.#set(filterOf(conditions));
      };
      const cause = low.key === "date" ? "The first date is after the last" : "The lower bound is above the upper one";
      fill(this.#remark, caveat(`${cause}, so nothing can match. `, button("Swap them", swap)));
    } else if (conditions.some(({ key, operator }) => key === "date" && !["exists", "not"].includes(operator))) {
      const remark = await undatedRemark(this.#context, this.value, signal);
      if (remark) fill(this.#remark, el("p.hint", remark));
    }
  }

  #describe({ key, operator, value }) {
    if (operator === "exists") return `${fieldName(key)} ${value ? PRESENCE.present : PRESENCE.missing}`;
    const cluster = key === "cluster" && this.#context.clusters.find(({ id }) => id === Number(value));
    const name = key === "language" && hasOwnLanguage(this.#context) ? language(value) : spelled(value);
    return `${fieldName(key)} ${operatorName(key, operator)} ${clip(cluster?.label ?? name, 60)}`;
  }

  #open() {
    const { clusters, collection } = this.#context;
    const keys = [
      "answer",
      "date",
      clusters.length > 0 && "cluster",
      this.hasLanguages && "language",
      ...collection.metadata_keys.map((key) => METADATA + key),
    ].filter((key) => key && key !== this.#without);
    const apply = (condition) => this.#set(withCondition(this.value, condition));
    fill(
      this.#editor,
      filterForm({ ...this.#context, languages: [...this.#languages] }, keys, { apply, cancel: () => this.#close() }),
    );
    this.#add.ariaExpanded = "true";
    this.#editor.querySelector("select").focus();
  }

  #close() {
    fill(this.#editor);
    this.#add.ariaExpanded = "false";
    this.#add.focus({ preventScroll: true });
  }
}
