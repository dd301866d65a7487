// What is far more frequent in a day than its history predicts.

import { record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill, form, labelled } from "../dom.js";
import { count, moment } from "../format.js";
import { groupCard } from "../parts/groups.js";
import { excess } from "../parts/incidents.js";
import { attempt, blank, heading, waiting } from "../parts/notices.js";

const TYPICAL = 3;

export async function incidentsView(context) {
  const { api, params, signal } = context;
  const day = el("input", { type: "date", value: params.at });
  const results = el("div");
  const nextTurn = turns(signal);

  function choose(at) {
    day.value = at;
    record({ at, open: null, members: null }, { step: true });
    attempt(results, () => load(at));
  }

  async function load(at) {
    fill(results, waiting("Looking for incidents…"));
    fill(results, report(context, await api("incidents", { query: { at: at || null }, signal: nextTurn() })));
  }

  attempt(results, () => load(params.at));
  const controls = [
    labelled("An earlier day", day),
    el("button.primary", "Show"),
    button("Now", () => choose(""), "secondary"),
  ];
  return el(
    "div.reading",
    heading("Incidents", "What has come up far more often in the last 24 hours than its own history predicts."),
    el(
      "div.scope",
      form("form.period", () => choose(day.value), controls),
    ),
    results,
  );
}

function report(context, { incidents, at, documents, enough_history: enough, note }) {
  const zone = context.collection.timezone;
  const scope = `${count(documents, "document")} in the 24 hours up to ${moment(at, zone)}`;
  if (!incidents.length)
    return enough ? blank("No incidents", `Nothing is unusual among the ${scope}.`) : blank("Too little history", note);
  const item = (incident) =>
    groupCard(context, {
      ...incident,
      details: el("p.facts", el("span", excess(incident)), el("span", `since ${moment(incident.since, zone)}`)),
      typical: incident.documents.slice(0, TYPICAL),
      read: (cursor, limit) =>
        context.api(`incidents/${encodeURIComponent(incident.id)}/members`, { query: { at, cursor, limit } }),
      times: true,
    });
  return el(
    "section",
    el("h2.summary", el("strong", count(incidents.length, "incident")), el("span", scope)),
    el("ol.cards", incidents.map(item)),
  );
}
