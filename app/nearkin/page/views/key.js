// Asks for a key.

import { button, el, form, labelled } from "../dom.js";
import { keepKey, key } from "../key.js";

/** Calls `done()` once there is a key to try, or the reader has declined an `optional` change. */
export function keyView({ optional, done }) {
  const input = el("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
    title: "A key has only Latin letters, digits and punctuation.",
    "data-focus": true,
  });
  const lasting = el("input", { type: "checkbox" });
  const submit = () => {
    keepKey(input.value.trim(), lasting.checked);
    done();
  };
  return form(
    "form.sheet.stack",
    submit,
    el("h1", optional ? "Use another key" : "This server needs a key"),
    el(
      "p.quiet",
      "A read key can search and browse, a write key can also import and rename clusters, and an admin key can also reindex.",
    ),
    !optional && key() && el("p.failure", { role: "alert" }, "That key is unknown or has been revoked."),
    labelled("Key", input),
    el("label.check", lasting, "Remember it on this device"),
    el("div.actions", el("button.primary", "Continue"), optional && button("Cancel", done)),
    el(
      "details.options",
      el("summary", "How to get a key"),
      el(
        "p.quiet",
        "A new server prints its first key in the terminal where it starts. To make another, run this there, in the same folder and with the same ",
        el("code", "NEARKIN_DATA_DIR"),
        " or ",
        el("code", "NEARKIN_DATABASE_URL"),
        ", if you set one:",
      ),
      el("pre", "nearkin keys create --role admin"),
    ),
  );
}
