// What an import did, or would do.

import { el } from "../dom.js";
import { count, number } from "../format.js";
import { card } from "../parts/card.js";
import { inFormWords } from "./choices.js";

const COUNTS = {
  added: "new",
  updated: "updated",
  unchanged: "unchanged",
  spared: "kept as they were edited",
  skipped: "skipped",
};
const MOST_FILES = 5;
const MOST_NOTES = 10;

export function documentCount({ added, updated, unchanged }) {
  return count(added + updated + unchanged, "document");
}

/** The counts, the files' formats, and whatever the readers remarked on. */
export function accountOf(account) {
  const { files, notes } = account;
  const counts = Object.entries(COUNTS)
    .filter(([name]) => account[name])
    .map(([name, words]) => el("span", `${number(account[name])} ${words}`));
  const forms = new Set(
    files.slice(0, MOST_FILES).map(({ form, encoding }) => [form, encoding].filter(Boolean).join(", ")),
  );
  const skipped = files.flatMap((file) => file.skipped_rows).map(({ where, reason }) => `Skipped ${where}: ${reason}`);
  const remarks = [...new Set([...notes, ...files.flatMap((file) => file.notes), ...skipped])];
  return [
    el(
      "p.facts",
      counts,
      [...forms].map((form) => el("span", form)),
    ),
    remarks.length > 0 &&
      el(
        "ul.caveat.notes",
        remarks.slice(0, MOST_NOTES).map((remark) => el("li", inFormWords(remark))),
        remarks.length > MOST_NOTES && el("li", `And ${number(remarks.length - MOST_NOTES)} more.`),
      ),
  ];
}

/** A dry run's first documents. They are not stored yet, so they are no links. */
export function previewOf({ first_documents: documents, options }) {
  const context = { collection: { timezone: options.timezone }, href: () => null };
  return (
    documents.length > 0 && [
      el("h2.summary", el("strong", "The first documents, as they will be stored")),
      el(
        "ol.cards",
        documents.map((each) => card(context, each, { times: true })),
      ),
    ]
  );
}
