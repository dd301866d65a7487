// The page's state as an address: #/COLLECTION/VIEW?PARAMETERS. A fragment is never sent to a server or its logs.

import { forgetTexts, pack, paramsOf, textOf, unpack } from "./packing.js";

const VISIT = "nearkin visit";

/**
 * `params.filter` is an object, as the API takes it, and the other parameters are strings.
 * `params.lost` is set if the address stands for a query whose text cannot be recovered.
 */
export function current() {
  const { collection, view, given } = parse();
  const { held, packed, filter, ...params } = given;
  if (held || packed) {
    params.q = textOf(given);
    if (params.q === undefined) params.lost = "1";
  }
  return { collection, view: view || "search", params: { ...params, filter: parseFilter(filter) } };
}

/** Must be awaited before `current()` whenever the browser has gone to an address. */
export async function arrive() {
  if ((history.state?.visit ?? visit()) !== visit()) history.replaceState(null, "", "#/");
  await unpack(parse().given.packed);
}

/** Empty parameters are left out. */
export function href(collection, view, { q, filter, ...others } = {}) {
  const params = { ...paramsOf(q), ...others };
  if (filter && Object.keys(filter).length) params.filter = JSON.stringify(filter);
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => (value ?? "") !== "")));
  return `#/${collection}/${view}${query && "?"}${query}`;
}

/** Notes a change that the view has already shown. With `step`, Back undoes it. */
export function record(changes, { step = false } = {}) {
  const { collection, view, params } = current();
  const next = { ...params, ...changes };
  if (step) history.pushState({ visit: visit() }, "", href(collection, view, next));
  else history.replaceState({ ...history.state, visit: visit() }, "", href(collection, view, next));
  pack(next.q).then((packed) => packed && current().params.q === next.q && record({}));
  dispatchEvent(new Event("addressrecorded"));
}

/** Clears the address, and keeps Back from showing what was searched for until now. */
export function forgetAddresses() {
  forgetTexts();
  sessionStorage.setItem(VISIT, visit() + 1);
  history.replaceState(null, "", "#/");
}

/** Rises each time that the addresses are forgotten. History entries are stamped with it. */
function visit() {
  return Number(sessionStorage.getItem(VISIT));
}

function parse() {
  const [, collection = "", view = "", query = ""] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  return { collection, view, given: Object.fromEntries(new URLSearchParams(query)) };
}

function parseFilter(text) {
  try {
    const filter = JSON.parse(text);
    return filter.constructor === Object ? filter : {};
  } catch {
    return {};
  }
}
