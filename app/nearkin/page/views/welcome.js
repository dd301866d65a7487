// What to do when there is no collection.

import { button, el } from "../dom.js";
import { key } from "../key.js";

export function welcomeView(retry) {
  const url = new URL("v1/collections/default/documents", location.href);
  const authorization = key() ? '\n  -H "Authorization: Bearer $KEY" \\' : "";
  return el(
    "div.sheet.stack",
    el("h1", "No collections yet"),
    el(
      "p.quiet",
      "A collection holds your tickets or articles. Make one from an export, such as a CSV, Excel or JSON file, on the server:",
    ),
    el("pre", "nearkin index tickets.csv"),
    el("p.quiet", "Or send documents over HTTP:"),
    el("pre", `curl ${url} \\${authorization}\n  --json '[{"title": "VPN drops", "text": "Every ten minutes."}]'`),
    el("p.quiet", "To look around first, ", el("code", "nearkin demo"), " serves samples."),
    key() && el("p.quiet", "If you expected a collection here, your key may be limited to others."),
    el("div.actions", button("Look again", retry, "primary")),
  );
}
