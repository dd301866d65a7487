// The bar at the top: the choice of collection, the views, and the key.

import { current, href } from "../address.js";
import { el, fill, fillOptions } from "../dom.js";
import { key } from "../key.js";

const READING = {
  search: "Search",
  stories: "Stories",
  topics: "Topics",
  clusters: "Clusters",
  duplicates: "Duplicates",
  map: "Map",
};
const ADMINISTRATION = { import: "Import", builds: "Builds" };
const TABS = { ...READING, ...ADMINISTRATION };
/** Between the views of each group, these parameters follow the reader. */
const SHARED = [
  { views: ["search", "map"], names: ["q", "filter"] },
  { views: ["stories", "topics"], names: ["since", "until", "all", "filter"] },
];
const [chooser, reading, administration, forget] = ["collection", "views", "administration", "forget"].map((id) =>
  document.getElementById(id),
);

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
  fill(reading, known && Object.entries(READING).map(tab));
  fill(administration, known && Object.entries(ADMINISTRATION).map(tab));
  pointTabs();
  document.title = known ? `${TABS[tabOf(view)]} · ${collection} · nearkin` : "nearkin";
}

function tabOf(view) {
  if (view === "incidents") return "stories";
  return Object.hasOwn(TABS, view) ? view : "search";
}

function pointTabs() {
  const { collection, view, params } = current();
  for (const tab of [...reading.children, ...administration.children]) {
    const { names = [] } = SHARED.find(({ views }) => views.includes(view) && views.includes(tab.dataset.view)) ?? {};
    tab.href = href(collection, tab.dataset.view, Object.fromEntries(names.map((name) => [name, params[name]])));
  }
}

addEventListener("addressrecorded", pointTabs);
chooser.addEventListener("change", () => {
  const { view, params } = current();
  location.hash = href(chooser.value, tabOf(view), { q: params.q });
});
