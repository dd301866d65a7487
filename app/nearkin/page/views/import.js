// From a file to a collection. It is also what an empty server shows.

import { turns } from "../api.js";
import { el, fill, fillOptions, labelled } from "../dom.js";
import { size } from "../format.js";
import { Upload } from "../importing/upload.js";
import { key } from "../key.js";
import { heading } from "../parts/notices.js";
import { copyButton } from "../parts/text.js";

const NAME = "[a-z0-9][a-z0-9_\\-]{0,62}";
const NAME_RULE = "Up to 63 of a-z, 0-9, _ and -, starting with a letter or a digit.";

/** There is no `collection` on an empty server. */
export function importView({ collection, collections, signal }) {
  const input = el("input.unseen", { type: "file", "aria-label": "File", onchange: () => take([...input.files]) });
  const caption = el(
    "span.stack",
    el("strong", "Drop a file here, or choose one"),
    el("span.quiet", "CSV, Excel, JSON, XML, Parquet, a mailbox, or a ZIP of such files"),
  );
  const zone = el("label.drop", input, caption);
  const work = el("div", commands(collection?.name ?? "default"));
  const nextTurn = turns(signal);

  function take([file, ...others]) {
    if (!file) return;
    // The same file may be chosen again once it has been mended.
    input.value = "";
    const target = targetOf(file, collection, collections, () => upload.retarget());
    const upload = new Upload(file, target, nextTurn());
    const rest = others.length
      ? "Only this one was taken; put several files in a ZIP."
      : "Drop or choose another file.";
    fill(caption, el("strong", el("bdi", file.name), `, ${size(file.size)}`), el("span.quiet", rest));
    zone.classList.add("taken");
    fill(work, upload.node);
    upload.check();
  }

  // Anywhere in the window counts, since a near miss would make the browser open the file in the page's place.
  for (const type of ["dragover", "dragleave", "drop"]) {
    const listener = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take([...event.dataTransfer.files]);
    };
    addEventListener(type, listener, { signal });
  }

  const lead = "You will see how it is read before anything is stored.";
  const limited = key() && " If you expected a collection here, your key may be limited to others.";
  return el(
    "div.import",
    collection
      ? heading("Import a file", `Add an export to a collection, or start a new one. ${lead}`)
      : heading("No collections yet", `Start with an export of your tickets or articles. ${lead}`, limited),
    zone,
    work,
  );
}

function targetOf(file, collection, collections, changed) {
  const names = collections.map(({ name }) => name);
  const existing = fillOptions(el("select"), [...names.map((name) => [name, name]), ["", "A new collection"]]);
  existing.value = collection?.name ?? "";
  const fresh = el("input", {
    value: nameFrom(file.name),
    required: true,
    pattern: NAME,
    title: NAME_RULE,
    autocapitalize: "none",
  });
  const naming = labelled("Name of the new collection", fresh);
  naming.hidden = Boolean(existing.value);
  const oninput = () => {
    naming.hidden = Boolean(existing.value);
    changed();
  };
  return {
    node: el("div.field-grid", { oninput }, names.length > 0 && labelled("Import into", existing), naming),
    name: () => existing.value || (fresh.reportValidity() ? fresh.value : null),
  };
}

function nameFrom(filename) {
  const words = filename
    .split(".")[0]
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 63) ?? "default";
}

/** They go through this very server, so they work from any machine and need to know nothing of its data folder. */
function commands(name) {
  const url = new URL(`v1/collections/${name}/`, location.href);
  const curl = key() ? 'curl -H "Authorization: Bearer $NEARKIN_KEY"' : "curl";
  const command = (text) => el("div.command", el("pre", text), copyButton(text));
  return el(
    "details.options",
    el("summary", "Or use a terminal"),
    key() &&
      el(
        "p.quiet",
        "First set ",
        el("code", "NEARKIN_KEY"),
        " to an admin key, such as the one that you gave this page.",
      ),
    el("p.quiet", "Send a file, and have it built:"),
    command(`${curl} --data-binary @tickets.csv \\\n  '${url}imports?filename=tickets.csv&build=true'`),
    el("p.quiet", "Then search:"),
    command(`${curl} --data '{"text": "The VPN drops"}' \\\n  '${url}similar'`),
  );
}
