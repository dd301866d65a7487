// The page's state as an address: #/COLLECTION/VIEW?PARAMETERS. A fragment is never sent to a server or its logs.

const LONGEST_QUERY = 2000;
const HELD = "nearkin held query";

/** `params.filter` is an object, as the API takes it. The other parameters are strings. */
export function current() {
  const [, collection = "", view = "", query = ""] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  const { held, filter, ...params } = Object.fromEntries(new URLSearchParams(query));
  if (held) params.q = history.state?.q ?? sessionStorage.getItem(HELD) ?? "";
  return { collection, view: view || "search", params: { ...params, filter: parseFilter(filter) } };
}

/** Empty parameters are left out. A query too long for an address is held in the tab instead. */
export function href(collection, view, { q, filter, ...others } = {}) {
  const params = { ...(q?.length > LONGEST_QUERY ? { held: 1 } : { q }), ...others };
  if (filter && Object.keys(filter).length) params.filter = JSON.stringify(filter);
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => (value ?? "") !== "")));
  return `#/${collection}/${view}${query && "?"}${query}`;
}

/** Notes a change that the view has already shown. With `step`, Back undoes it. */
export function record(changes, { step = false } = {}) {
  const { collection, view, params } = current();
  const next = { ...params, ...changes };
  const q = next.q?.length > LONGEST_QUERY ? next.q : undefined;
  if (step) history.pushState({ q }, "", href(collection, view, next));
  else history.replaceState({ ...history.state, q }, "", href(collection, view, next));
  if (q) hold(q);
  dispatchEvent(new Event("addressrecorded"));
}

export function rememberScroll() {
  history.replaceState({ ...history.state, scroll: scrollY }, "");
}

export function restoreScroll() {
  scrollTo(0, history.state?.scroll ?? 0);
}

/** For the next view, which has a history entry of its own. */
function hold(q) {
  try {
    sessionStorage.setItem(HELD, q);
  } catch {
    // It is past the storage's quota. An earlier query must not stand in for it.
    sessionStorage.removeItem(HELD);
  }
}

function parseFilter(text) {
  try {
    const filter = JSON.parse(text);
    return filter.constructor === Object ? filter : {};
  } catch {
    return {};
  }
}
