// The bar at the top: the choice of collection, the views, and the key.

import { current, href } from "../address.js";
import { el, fill, fillOptions } from "../dom.js";
import { forgetKey, key } from "../key.js";

const TABS = { search: "Search", clusters: "Clusters", topics: "Topics", map: "Map", builds: "Builds" };
const SEARCHING = ["search", "map"];
const [chooser, tabs, forget] = ["collection", "views", "forget"].map((id) => document.getElementById(id));

/** `names` are the collections that the reader may choose from. */
export function showMasthead(names) {
  const { collection, view } = current();
  const known = names.includes(collection);
  fillOptions(
    chooser,
    names.map((name) => [name, name]),
  );
  chooser.value = collection;
  chooser.hidden = !names.length;
  forget.hidden = !key();
  const tab = ([name, label]) => el("a", { "data-view": name, "aria-current": name === tabOf(view) && "page" }, label);
  fill(tabs, known && Object.entries(TABS).map(tab));
  pointTabs();
  document.title = known ? `${TABS[tabOf(view)]} · ${collection} · nearkin` : "nearkin";
}

function tabOf(view) {
  return Object.hasOwn(TABS, view) ? view : "search";
}

/** The query and its filter follow the reader between the search and the map. */
function pointTabs() {
  const { collection, view, params } = current();
  for (const tab of tabs.children) {
    const follows = SEARCHING.includes(view) && SEARCHING.includes(tab.dataset.view);
    tab.href = href(collection, tab.dataset.view, follows ? { q: params.q, filter: params.filter } : {});
  }
}

addEventListener("addressrecorded", pointTabs);
chooser.addEventListener("change", () => {
  const { view, params } = current();
  location.hash = href(chooser.value, tabOf(view), { q: params.q });
});
forget.addEventListener("click", () => {
  forgetKey();
  location.reload();
});
