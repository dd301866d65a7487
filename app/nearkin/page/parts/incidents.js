// The collection's open incidents, in a strip above every view.

import { href } from "../address.js";
import { call } from "../api.js";
import { el, fill } from "../dom.js";
import { clip, count, moment, number } from "../format.js";

const POLL_MS = 30_000;
const MOST_SHOWN = 2;
const strip = document.getElementById("incidents");
let shown = { name: null, content: null };

/** How an incident's size compares with the usual one. */
export function excess({ size, expected }) {
  const usual = expected < 0.5 ? "hardly any" : `about ${number(Math.round(expected))}`;
  return `${count(size, "document")}, where ${usual} would be usual`;
}

/** Keeps the strip up to date for the collection `name` until `signal` is aborted. A null name empties it. */
export function watchIncidents(name, signal) {
  if (name !== shown.name) show(name, []);
  if (!name) return;
  // The view reports a server that is away. Meanwhile the strip keeps what it last knew.
  const refresh = () =>
    document.hidden ||
    call(`collections/${name}/incidents`, { signal }).then(
      ({ incidents }) => show(name, incidents),
      () => {},
    );
  const timer = setInterval(refresh, POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", refresh, { signal });
  refresh();
}

function show(name, incidents) {
  const content = JSON.stringify(incidents.map(({ id, label, size }) => [id, label, size]));
  // A screen reader reads the strip out whenever it is redrawn.
  if (name === shown.name && content === shown.content) return;
  shown = { name, content };
  const line = (incident) =>
    el(
      "a.incident",
      { href: href(name, "incidents", { open: incident.id }), title: `Since ${moment(incident.since)}` },
      el("span.eyebrow", "Incident"),
      el("bdi", clip(incident.label, 120)),
      el("span.excess", excess(incident)),
    );
  const others = incidents.length - MOST_SHOWN;
  const rest = others > 0 && el("a.incident", { href: href(name, "incidents") }, count(others, "more incident"));
  fill(strip, incidents.slice(0, MOST_SHOWN).map(line), rest);
}
