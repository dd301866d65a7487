// Shows the view that the address names.

import * as address from "./address.js";
import { call, callsOf, turns } from "./api.js";
import { el, fill } from "./dom.js";
import { forgetKey, onKeyForgotten } from "./key.js";
import { watchIncidents } from "./parts/incidents.js";
import { showMasthead } from "./parts/masthead.js";
import { blank, failure } from "./parts/notices.js";
import { rememberPosition, restorePosition } from "./position.js";
import { buildsView } from "./views/builds.js";
import { clustersView } from "./views/clusters.js";
import { documentView } from "./views/document.js";
import { duplicatesView } from "./views/duplicates.js";
import { importView } from "./views/import.js";
import { incidentsView } from "./views/incidents.js";
import { keyView } from "./views/key.js";
import { mapView } from "./views/map.js";
import { searchView } from "./views/search.js";
import { storiesView } from "./views/stories.js";
import { topicsView } from "./views/topics.js";

/**
 * A view takes a context and resolves to its element. The context has the `collection` and its active `build` as the
 * API describes them, its `clusters`, all `collections`, the address's `params`, `api(path, options)` and
 * `href(view, params)` within the collection, and a `signal` that is aborted when the reader leaves.
 */
const VIEWS = new Map([
  ["search", searchView],
  ["document", documentView],
  ["stories", storiesView],
  ["incidents", incidentsView],
  ["topics", topicsView],
  ["clusters", clustersView],
  ["duplicates", duplicatesView],
  ["map", mapView],
  ["import", importView],
  ["builds", buildsView],
]);
const LAST_COLLECTION = `nearkin collection ${location.pathname}`;
const main = document.querySelector("main");
const nextTurn = turns(new AbortController().signal);

async function render() {
  const signal = nextTurn();
  main.ariaBusy = "true";
  const content = await open(signal).catch((error) => failure(error, render));
  if (!signal.aborted) show(content, signal);
}

async function open(signal) {
  await address.arrive();
  const { collections } = await call("collections", { signal });
  const names = collections.map((each) => each.name);
  if (names.length && !address.current().collection) {
    const usual = [localStorage.getItem(LAST_COLLECTION), "default", "tickets"].find((name) => names.includes(name));
    history.replaceState(null, "", address.href(usual ?? names[0], "search"));
  }
  showMasthead(names);
  const { collection: name, view, params } = address.current();
  watchIncidents(names.includes(name) && view !== "incidents" ? name : null, signal);
  if (!names.length) return importView({ collections, signal });
  if (!names.includes(name) || !VIEWS.has(view)) {
    const cause = names.includes(name)
      ? "The page has no such view."
      : `There is no collection “${name}” that you may read.`;
    return blank("Nothing at this address", cause, el("a", { href: "#/" }, "Go to the search"));
  }
  // Stamps this history entry, and packs a long query.
  address.record({});
  localStorage.setItem(LAST_COLLECTION, name);
  const api = callsOf(name, signal);
  const [collection, { builds }, { clusters }] = await Promise.all([
    call(`collections/${name}`, { signal }),
    api("builds"),
    // The builds are what mends a collection that cannot be loaded, so their view must not need it.
    view === "builds" ? {} : api("clusters"),
  ]);
  const build = builds.find((each) => each.active);
  const href = (...place) => address.href(name, ...place);
  return VIEWS.get(view)({ collection, collections, build, clusters, params, signal, href, api });
}

function show(content, signal) {
  // Someone who is stepping through the collections by arrow key keeps their place.
  const choosing = document.activeElement.id === "collection";
  fill(main, content).ariaBusy = "false";
  if (!choosing) (main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
  restorePosition(signal);
}

/** Leaves nothing of the reader's work on the screen, in the address, or behind Back. */
function signOut() {
  nextTurn();
  fill(main);
  watchIncidents(null);
  forgetKey();
  address.forgetAddresses();
  render();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", render);
addEventListener("click", (event) => event.target.closest("a") && rememberPosition(event.target.closest("a")));
addEventListener("keywanted", ({ detail: { optional } }) => {
  const signal = nextTurn();
  showMasthead([]);
  watchIncidents(null);
  show(keyView({ optional, done: render }), signal);
});
addEventListener("keydown", (event) => {
  const box = main.querySelector(".query");
  const slash = (event.key === "/" || event.code === "Slash") && !event.ctrlKey && !event.metaKey;
  if (slash && box && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
document.getElementById("forget").addEventListener("click", signOut);
onKeyForgotten(signOut);
render();
