// Shows the view that the address names.

import * as address from "./address.js";
import { call, callsOf, turns } from "./api.js";
import { el, fill } from "./dom.js";
import { showMasthead } from "./parts/masthead.js";
import { blank, failure } from "./parts/notices.js";
import { buildsView } from "./views/builds.js";
import { clustersView } from "./views/clusters.js";
import { documentView } from "./views/document.js";
import { keyView } from "./views/key.js";
import { mapView } from "./views/map.js";
import { searchView } from "./views/search.js";
import { topicsView } from "./views/topics.js";
import { welcomeView } from "./views/welcome.js";

/**
 * A view takes a context and resolves to its element. The context has the `collection` as the API describes it,
 * all `collections`, the address's `params`, `api(path, options)` and `href(view, params)` within the collection,
 * and a `signal` that is aborted when the reader leaves.
 */
const VIEWS = new Map([
  ["search", searchView],
  ["document", documentView],
  ["clusters", clustersView],
  ["topics", topicsView],
  ["map", mapView],
  ["builds", buildsView],
]);
const LAST_COLLECTION = `nearkin collection ${location.pathname}`;
const main = document.querySelector("main");
const nextTurn = turns(new AbortController().signal);

async function render() {
  const signal = nextTurn();
  main.ariaBusy = "true";
  const content = await open(signal).catch((error) => failure(error, render));
  if (!signal.aborted) show(content);
}

async function open(signal) {
  const { collections } = await call("collections", { signal });
  const names = collections.map((each) => each.name);
  if (names.length && !address.current().collection) {
    const usual = [localStorage.getItem(LAST_COLLECTION), "default", "tickets"].find((name) => names.includes(name));
    history.replaceState(null, "", address.href(usual ?? names[0], "search"));
  }
  showMasthead(names);
  if (!names.length) return welcomeView(render);
  const { collection: name, view, params } = address.current();
  if (!names.includes(name) || !VIEWS.has(view)) {
    const cause = names.includes(name)
      ? "The page has no such view."
      : `There is no collection “${name}” that you may read.`;
    return blank("Nothing at this address", cause, el("a", { href: "#/" }, "Go to the search"));
  }
  // Ties a held query to this history entry, and makes it the one that links from here carry.
  address.record({});
  localStorage.setItem(LAST_COLLECTION, name);
  const collection = await call(`collections/${name}`, { signal });
  const href = (...place) => address.href(name, ...place);
  return VIEWS.get(view)({ collection, collections, params, signal, href, api: callsOf(name, signal) });
}

function show(content) {
  // Someone who is stepping through the collections by arrow key keeps their place.
  const choosing = document.activeElement.id === "collection";
  fill(main, content).ariaBusy = "false";
  if (!choosing) (main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
  address.restoreScroll();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", render);
addEventListener("click", (event) => event.target.closest("a") && address.rememberScroll());
addEventListener("keywanted", ({ detail: { optional } }) => {
  nextTurn();
  showMasthead([]);
  show(keyView({ optional, done: render }));
});
addEventListener("keydown", (event) => {
  const box = main.querySelector(".query");
  if (event.key === "/" && box && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});
render();
