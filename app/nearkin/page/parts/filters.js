// The filter in force, as chips, and a form that adds a condition to it.

import { record } from "../address.js";
import { button, el, fill, fillOptions, form, labelled } from "../dom.js";
import { clip, spelled } from "../format.js";
import { METADATA, conditionsOf, filterOf, withCondition } from "./conditions.js";

const WORDS = { is: "is", not: "is not", gte: "is at least", lte: "is at most", gt: "is over", lt: "is under" };
const DATE_WORDS = { ...WORDS, gte: "from", lte: "until", gt: "after", lt: "before" };
const PRESENCE = { present: "is present", missing: "is missing" };
const OPERATORS = { answer: [], cluster: ["is", "not"], date: ["gte", "lte", "is"] };
const MOST_SUGGESTIONS = 50;

export class Filters {
  #clusters;
  #changed;
  #seen = new Map();
  #chips = el("ul.chips", { "aria-label": "Filters" });
  #editor = el("div");
  #add;

  /** `value` is the API's filter object. It is kept in the address, and `changed()` follows each change. */
  constructor({ collection, params }, clusters, changed) {
    this.value = params.filter;
    this.#clusters = clusters;
    this.#changed = changed;
    const own = ["answer", "date", ...(clusters.length ? ["cluster"] : [])];
    const keys = [...own, ...collection.metadata_keys.map((key) => METADATA + key)];
    this.#add = button("Add a filter", () => (this.#editor.firstChild ? this.#close() : this.#open(keys)), "add");
    this.#add.ariaExpanded = "false";
    this.node = el("div.filters", el("div.chip-row", this.#chips, this.#add), this.#editor);
    this.#showChips();
  }

  narrow(key, value) {
    this.#set(withCondition(this.value, { key: METADATA + key, operator: "is", value }));
  }

  /** Notes the documents' metadata values, to suggest them in the form. */
  learn(documents) {
    for (const [key, value] of documents.flatMap((each) => Object.entries(each.metadata))) {
      const values = this.#seen.get(METADATA + key) ?? new Set();
      for (const each of [value].flat()) {
        if (typeof each !== "object" && values.size < MOST_SUGGESTIONS && spelled(each).length < 100)
          values.add(spelled(each));
      }
      this.#seen.set(METADATA + key, values);
    }
  }

  #set(value) {
    this.value = value;
    record({ filter: value }, { step: true });
    this.#showChips();
    this.#close();
    this.#changed();
  }

  #showChips() {
    const conditions = conditionsOf(this.value);
    const chip = (condition) => {
      const text = this.#describe(condition);
      const onclick = () => this.#set(filterOf(conditions.filter((each) => each !== condition)));
      return el("li", el("button.chip", { type: "button", "aria-label": `Remove: ${text}`, onclick }, text));
    };
    fill(this.#chips, conditions.map(chip));
  }

  #describe({ key, operator, value }) {
    if (operator === "exists") return `${nameOf(key)} ${value ? PRESENCE.present : PRESENCE.missing}`;
    const cluster = key === "cluster" && this.#clusters.find(({ id }) => id === Number(value));
    return `${nameOf(key)} ${wordFor(key, operator)} ${clip(cluster?.label ?? spelled(value), 60)}`;
  }

  #open(keys) {
    const key = fillOptions(
      el("select"),
      keys.map((each) => [each, nameOf(each)]),
    );
    const operator = el("select");
    const slot = el("div.filter-value");
    let value;
    const showValue = () => {
      value = operator.value in PRESENCE ? null : this.#valueControl(key.value);
      const suggestions = [...(this.#seen.get(key.value) ?? [])].sort().map((each) => [each, ""]);
      fill(slot, value && [labelled("Value", value), fillOptions(el("datalist", { id: "values" }), suggestions)]);
    };
    const showOperators = () => {
      const named = (OPERATORS[key.value] ?? ["is", "not", "gte", "lte"]).map((each) => [
        each,
        wordFor(key.value, each),
      ]);
      fillOptions(operator, [...named, ...(key.value === "cluster" ? [] : Object.entries(PRESENCE))]);
      showValue();
    };
    const submit = () => {
      const test = value
        ? { operator: operator.value, value: value.value }
        : { operator: "exists", value: operator.value === "present" };
      this.#set(withCondition(this.value, { key: key.value, ...test }));
    };
    key.addEventListener("change", showOperators);
    operator.addEventListener("change", showValue);
    showOperators();
    const actions = el(
      "div.actions",
      el("button.primary", "Apply"),
      button("Cancel", () => this.#close()),
    );
    const editor = form("form.filter-form", submit, labelled("Field", key), labelled("Test", operator), slot, actions);
    editor.addEventListener("keydown", (event) => event.key === "Escape" && this.#close());
    fill(this.#editor, editor);
    this.#add.ariaExpanded = "true";
    key.focus();
  }

  #valueControl(key) {
    if (key === "cluster")
      return fillOptions(
        el("select"),
        this.#clusters.map(({ id, label }) => [id, label]),
      );
    return el("input", {
      required: true,
      autocomplete: "off",
      ...(key === "date" ? { type: "date" } : { list: "values" }),
    });
  }

  #close() {
    fill(this.#editor);
    this.#add.ariaExpanded = "false";
    this.#add.focus({ preventScroll: true });
  }
}

function nameOf(key) {
  return key.startsWith(METADATA) ? key.slice(METADATA.length) : key.charAt(0).toUpperCase() + key.slice(1);
}

function wordFor(key, operator) {
  return (key === "date" ? DATE_WORDS : WORDS)[operator] ?? operator;
}
