// The period and the filter of a view that groups documents, and the place for its results.

import { record } from "../address.js";
import { turns } from "../api.js";
import { button, el, fill, form, labelled } from "../dom.js";
import { Filters, undatedRemark } from "./filters.js";
import { attempt, blank, waiting } from "./notices.js";

const PRESETS = [
  ["7 days", 7],
  ["30 days", 30],
  ["Year", 365],
  ["All time", 0],
];

/**
 * Returns the controls and the results. `find(filter, signal)` resolves to `{node, found}`: what to show for a filter
 * that includes the period, and whether it has any groups. `busy` is shown meanwhile. If `costly`, no period
 * over 30 days is tried unless the reader chooses it.
 */
export function overPeriod(context, busy, find, { costly = false } = {}) {
  const { collection, params, signal } = context;
  const [since, until] = [params.since, params.until].map((value) => el("input", { type: "date", value }));
  const [results, remark] = [el("div"), el("div", { "aria-live": "polite" })];
  const filters = new Filters(context, refresh, { without: "date" });
  const nextTurn = turns(signal);
  const presets = PRESETS.map(([label, days]) => {
    const start = days ? daysAgo(days - 1, collection.timezone) : "";
    return { start, node: button(label, () => choose(start, ""), "secondary") };
  });

  function choose(first, last) {
    [since.value, until.value] = [first, last];
    record({ ...period(), shown: null, open: null, members: null }, { step: true });
    attempt(results, load);
  }

  function refresh() {
    record(period());
    attempt(results, load);
  }

  function period() {
    return { since: since.value, until: until.value, all: since.value || until.value ? null : 1 };
  }

  async function load() {
    const turn = nextTurn();
    const [first, last] = [since.value, until.value];
    for (const { start, node } of presets) node.ariaPressed = String(first === start && !last);
    fill(remark);
    if (first && last && first > last) {
      const swap = button("Swap the dates", () => choose(last, first), "secondary");
      fill(
        results,
        blank("The period ends before it begins", "“From” is after “Until”, so no document can be in it.", swap),
      );
      return false;
    }
    const date = (first || last) && { ...(first && { gte: first }), ...(last && { lte: last }) };
    const filter = { ...filters.value, ...(date && { date }) };
    fill(results, waiting(busy));
    const [{ node, found }, undated] = await Promise.all([
      find(filter, turn),
      date && undatedRemark(context, filter, turn),
    ]);
    turn.throwIfAborted();
    fill(
      remark,
      undated
        ? el(
            "p.caveat",
            `${undated} `,
            button("Show all time", () => choose("", "")),
          )
        : null,
    );
    fill(results, node);
    return found;
  }

  /** An archive has nothing from this week, so with no period given, the shortest that has any groups is shown. */
  async function loadLatest() {
    for (const { start } of costly ? presets.slice(0, 2) : presets) {
      since.value = start;
      if (await load()) break;
    }
    record(period());
  }

  attempt(results, params.since || params.until || params.all ? load : loadLatest);
  const recent = el(
    "div.presets",
    { role: "group", "aria-label": "Recent periods" },
    presets.map(({ node }) => node),
  );
  const submit = () => choose(since.value, until.value);
  const dates = form(
    "form.period",
    submit,
    labelled("From", since),
    labelled("Until", until),
    el("button.primary", "Show"),
    recent,
  );
  return [el("div.scope", dates, filters.node, remark), results];
}

export function emptyPeriod() {
  return blank("No documents in this period", "Choose a longer one, or remove a filter.");
}

/** As YYYY-MM-DD, counted from today in the zone. */
function daysAgo(days, timeZone) {
  const parts = new Intl.DateTimeFormat("en", { timeZone }).formatToParts();
  const { year, month, day } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return new Date(Date.UTC(year, month - 1, day - days)).toISOString().slice(0, 10);
}
