// The reader's key. It stays in the browser's storage, and never enters an address.

// Installations below different prefixes of one host share the storage.
const NAME = `nearkin key ${location.pathname}`;

export function key() {
  return sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);
}

/** Unless it is `lasting`, the key goes when the tab closes. */
export function keepKey(secret, lasting) {
  (lasting ? localStorage : sessionStorage).setItem(NAME, secret);
  (lasting ? sessionStorage : localStorage).removeItem(NAME);
}

export function forgetKey() {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
}

/** Calls `forgotten()` when another tab forgets the remembered key. */
export function onKeyForgotten(forgotten) {
  addEventListener("storage", (event) => event.key === NAME && !key() && forgotten());
}

/** Has the page show its key form. `optional` lets the reader go back without giving one. */
export function askForKey({ optional }) {
  dispatchEvent(new CustomEvent("keywanted", { detail: { optional } }));
}
