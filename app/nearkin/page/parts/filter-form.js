// The form that adds one condition to a filter, and suggests the values that documents hold.

import { turns } from "../api.js";
import { button, el, fill, fillOptions, form, labelled } from "../dom.js";
import { clip, language, number } from "../format.js";
import { METADATA } from "./conditions.js";

export const PRESENCE = { present: "is present", missing: "is missing" };
const WORDS = { is: "is", not: "is not", gte: "is at least", lte: "is at most", gt: "is over", lt: "is under" };
const DATE_WORDS = { ...WORDS, gte: "from", lte: "until", gt: "after", lt: "before" };
const OPERATORS = { answer: [], cluster: ["is", "not"], language: ["is", "not"], date: ["gte", "lte", "is"] };
const MOST_SUGGESTIONS = 8;
const LONGEST_PREFIX = 200;

export function fieldName(key) {
  return key.startsWith(METADATA) ? key.slice(METADATA.length) : key.charAt(0).toUpperCase() + key.slice(1);
}

export function operatorName(key, operator) {
  return (key === "date" ? DATE_WORDS : WORDS)[operator] ?? operator;
}

/** `keys` and `context.languages` are what to offer. `apply` gets a `{key, operator, value}` condition. */
export function filterForm(context, keys, { apply, cancel }) {
  const key = fillOptions(
    el("select"),
    keys.map((each) => [each, fieldName(each)]),
  );
  const operator = el("select");
  const slot = el("div.filter-value");
  const choose = (value) => apply({ key: key.value, operator: operator.value, value });
  let field;

  function showValue() {
    field = operator.value in PRESENCE ? null : valueField(context, key.value, operator.value, choose);
    fill(slot, field && [labelled("Value", field.control), field.suggestions]);
  }

  function showOperators() {
    const tests = (OPERATORS[key.value] ?? ["is", "not", "gte", "lte"]).map((each) => [
      each,
      operatorName(key.value, each),
    ]);
    fillOptions(operator, [...tests, ...(["cluster", "language"].includes(key.value) ? [] : Object.entries(PRESENCE))]);
    showValue();
  }

  async function submit() {
    if (field) choose((await field.spelling?.()) ?? field.control.value);
    else apply({ key: key.value, operator: "exists", value: operator.value === "present" });
  }

  key.addEventListener("change", showOperators);
  operator.addEventListener("change", showValue);
  showOperators();
  const actions = el("div.actions", el("button.primary", "Apply"), button("Cancel", cancel));
  const node = form("form.filter-form", submit, labelled("Field", key), labelled("Test", operator), slot, actions);
  node.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  return node;
}

function valueField(context, key, operator, choose) {
  const select = (options) => ({ control: fillOptions(el("select"), options) });
  if (key === "cluster") return select(context.clusters.map(({ id, label }) => [id, label]));
  if (key === "language") return select(context.languages.map((code) => [code, language(code)]));
  const control = el("input", { required: true, autocomplete: "off", type: key === "date" && "date" });
  return key === "date" || !["is", "not"].includes(operator) ? { control } : suggesting(context, key, control, choose);
}

/** `spelling()` resolves to the stored value that differs from the typed one in case alone, if there is one. */
function suggesting({ api, signal }, key, control, choose) {
  const suggestions = el("div.suggestions", { role: "group", "aria-label": "Suggestions" });
  const nextTurn = turns(signal);
  let lookup;

  function suggest() {
    const query = { key, prefix: control.value.slice(0, LONGEST_PREFIX).toWellFormed(), limit: 100 };
    // A value can still be typed in full when there are no suggestions.
    lookup = api("values", { query, signal: nextTurn() }).then(show, () => []);
  }

  function show({ values, distinct, examined, documents }) {
    const exact = examined >= documents;
    const item = (each) => {
      const size = exact
        ? number(each.documents)
        : `≈ ${number(Number(((each.documents * documents) / examined).toPrecision(2)))}`;
      return el(
        "li",
        button([el("bdi", clip(each.value, 80)), " ", el("span.quiet", size)], () => choose(each.value), "row"),
      );
    };
    fill(
      suggestions,
      el("ul.rows", values.slice(0, MOST_SUGGESTIONS).map(item)),
      distinct > MOST_SUGGESTIONS && el("p.hint", `${number(distinct - MOST_SUGGESTIONS)} more. Type to narrow them.`),
      !distinct && el("p.hint", exact ? "No document has a value like this." : "No common value is like this."),
    );
    return values.map(({ value }) => value);
  }

  async function spelling() {
    const [typed, values] = [control.value, await lookup];
    return values.includes(typed) ? typed : values.find((value) => value.toLowerCase() === typed.trim().toLowerCase());
  }

  control.addEventListener("input", suggest);
  control.addEventListener("keydown", (event) => event.key === "ArrowDown" && step(event, 0));
  suggestions.addEventListener("keydown", (event) => {
    const index = [...suggestions.querySelectorAll("button")].indexOf(event.target);
    if (event.key === "ArrowDown") step(event, index + 1);
    if (event.key === "ArrowUp") step(event, index - 1);
  });

  function step(event, index) {
    event.preventDefault();
    (index < 0 ? control : suggestions.querySelectorAll("button")[index])?.focus();
  }

  suggest();
  return { control, suggestions, spelling };
}
