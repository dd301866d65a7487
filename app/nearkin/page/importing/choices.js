// The input options that the reader can correct: which column is which field, and how values are spelled.

import { el, fill, fillOptions, labelled } from "../dom.js";
import { clip, count } from "../format.js";

const FIELDS = { id: "Id", title: "Title", text: "Text", answer: "Answer", date: "Date" };
const DETAILS = {
  timezone: "Time zone",
  encoding: "Encoding",
  date_order: "Order in dates",
  decimal_mark: "Decimal mark",
  sheet: "Sheet",
  duplicate_field: "Link to a duplicate",
};
const LABELS = {
  ...Object.fromEntries(Object.entries(FIELDS).map(([field, label]) => [`${field}_field`, label])),
  ...DETAILS,
  skip_bad_rows: "Skip bad rows",
  as_of: "Replace edits and deletions made since the export",
};
// In a select, a column's name follows this sign, so that no name can be taken for "automatic" or "none".
const COLUMN = "=";
/** As a `drop_field`, it forgets the columns that the collection has left out so far. */
const FORGET = "";

/** The server's message, with the options named as the form labels them. */
export function inFormWords(message) {
  return message.replace(/`(\w+)=?`/g, (quoted, name) => (Object.hasOwn(LABELS, name) ? `“${LABELS[name]}”` : quoted));
}

export class Choices {
  /** The import's query parameters. What is absent is left to the server. */
  options = {};
  #changed;
  #selects = new Map();
  #columns = el("ul.file-columns");
  #columnsSummary = el("summary");
  #fields = el("div.field-grid");
  #details;
  #zone;

  constructor(changed) {
    this.#changed = changed;
    const select = (name, choices) =>
      fillOptions(el("select", { onchange: ({ target }) => this.#set(name, target.value || undefined) }), [
        ["", "Automatic"],
        ...choices,
      ]);
    const input = (name, placeholder) =>
      el("input", {
        placeholder,
        autocomplete: "off",
        onchange: ({ target }) => this.#set(name, target.value.trim() || undefined),
      });
    const controls = {
      timezone: select(
        "timezone",
        ["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone]),
      ),
      encoding: input("encoding", "Automatic"),
      date_order: select("date_order", [
        ["day-first", "Day first"],
        ["month-first", "Month first"],
        ["year-first", "Year first"],
      ]),
      decimal_mark: select("decimal_mark", [
        ["point", "Point"],
        ["comma", "Comma"],
      ]),
      sheet: input("sheet", "All"),
      duplicate_field: this.#columnSelect("duplicate"),
    };
    this.#zone = controls.timezone;
    const check = (name, value) =>
      el(
        "label.check",
        el("input", {
          type: "checkbox",
          onchange: ({ target }) => this.#set(name, target.checked ? value : undefined),
        }),
        LABELS[name],
      );
    fill(
      this.#fields,
      Object.entries(FIELDS).map(([field, label]) => labelled(label, this.#columnSelect(field))),
    );
    this.#details = el(
      "details.options",
      el("summary", "More options"),
      el(
        "div.field-grid",
        Object.entries(controls).map(([name, control]) => labelled(DETAILS[name], control)),
      ),
      check("skip_bad_rows", true),
      check("as_of", "now"),
    );
    this.#fields.hidden = true;
    this.node = el(
      "div.stack",
      this.#fields,
      el("details.options", { hidden: true }, this.#columnsSummary, this.#columns),
      this.#details,
    );
  }

  /** Shows how a dry run read the file. `account` may be null, and `error` is why the run failed, if it did. */
  show(account, error) {
    const files = account?.files ?? [];
    if (error && [...Object.keys(DETAILS), "skip_bad_rows"].some((name) => error.includes(name)))
      this.#details.open = true;
    const columns = [...new Map(files.flatMap((file) => file.columns).map((column) => [column.name, column])).values()];
    // A run that failed early has no columns, and the earlier ones are needed to undo the choice that made it fail.
    if (!columns.length) return;
    const used = Object.assign({}, ...files.map((file) => file.fields));
    for (const [field, select] of this.#selects) {
      const automatic =
        `${field}_field` in this.options || error ? "Automatic" : `${clip(used[field] ?? "None", 40)} (automatic)`;
      const chosen = select.value;
      fillOptions(select, [
        ["", automatic],
        [COLUMN, "None"],
        ...columns.map(({ name }) => [COLUMN + name, clip(name, 60)]),
      ]);
      select.value = chosen;
    }
    this.#zone.options[0].text =
      "timezone" in this.options ? "Automatic" : `${account.options.timezone ?? "UTC"} (automatic)`;
    this.#fields.hidden = false;
    this.#listColumns(
      columns,
      used,
      files.flatMap((file) => file.dropped),
      account.options.drop_field ?? [],
    );
    this.#columns.parentNode.open ||= Boolean(error);
  }

  /** For when another collection is chosen, whose left-out columns the reader has not seen. */
  keepRememberedDrops() {
    this.options.drop_field &&= this.options.drop_field.filter((name) => name !== FORGET);
  }

  #listColumns(columns, used, dropped, rules) {
    const roles = new Map(Object.entries(used).map(([field, name]) => [name, FIELDS[field] ?? field]));
    const focused = this.#columns.contains(document.activeElement) && document.activeElement.value;
    const item = ({ name, examples }) => {
      const stored = el("input", {
        type: "checkbox",
        value: name,
        checked: !dropped.includes(name),
        disabled: roles.has(name),
        onchange,
      });
      const role = roles.has(name) && el("span.badge", roles.get(name));
      return el(
        "li",
        el("label.check", stored, el("bdi", clip(name, 80)), role),
        el("bdi.quiet", examples.join("  ·  ")),
      );
    };
    const onchange = ({ target }) => {
      const unticked = [...this.#columns.querySelectorAll("input:not(:checked)")].map(({ value }) => value);
      // The collection's list can only be added to or forgotten whole, so to restore one column the others are named anew.
      const others = rules.filter((rule) => !covers(rule, target.value));
      const kept = target.checked ? [FORGET, ...others] : (this.options.drop_field ?? []);
      this.#set("drop_field", [...new Set([...kept, ...unticked])]);
    };
    fill(this.#columns, columns.map(item));
    [...this.#columns.querySelectorAll("input")].find(({ value }) => value === focused)?.focus();
    this.#columnsSummary.textContent = `${count(columns.length, "column")}${dropped.length ? `, ${dropped.length} left out` : ""}: choose which to store`;
    this.#columns.parentNode.hidden = false;
  }

  #columnSelect(field) {
    const select = fillOptions(el("select"), [["", "Automatic"]]);
    select.addEventListener("change", () => {
      // A column serves one field, so the field that had it goes back to automatic.
      for (const [other, each] of this.#selects) {
        if (other === field || each.value !== select.value || each.value.length <= COLUMN.length) continue;
        each.value = "";
        delete this.options[`${other}_field`];
      }
      this.#set(`${field}_field`, select.value ? select.value.slice(COLUMN.length) : undefined);
    });
    this.#selects.set(field, select);
    return select;
  }

  #set(name, value) {
    if (value === undefined) delete this.options[name];
    else this.options[name] = value;
    this.#changed();
  }
}

/** Whether a `drop_field` names the column, or an object that the column is part of. */
function covers(rule, column) {
  const plain = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}.]/gu, "");
  return `.${plain(column)}.`.includes(`.${plain(rule)}.`);
}
