// Calls to the HTTP API. Paths are relative, so the page works below any prefix.

import { askForKey, key } from "./key.js";

/** A failed call. `status` is 0 if the server could not be reached. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** Resolves to the response's JSON. Rejects with a Problem, or with an AbortError once `signal` is aborted. */
export async function call(path, { body, method = body ? "POST" : "GET", signal } = {}) {
  const headers = {
    ...(body && { "Content-Type": "application/json" }),
    ...(key() && { Authorization: `Bearer ${key()}` }),
  };
  const response = await fetch(`v1/${path}`, {
    method,
    headers,
    signal,
    body: body && JSON.stringify(body),
    cache: "no-store",
  }).catch(() => null);
  const content = await response
    ?.text()
    .then(parse)
    .catch(() => null);
  signal?.throwIfAborted();
  if (!response) throw new Problem(0, "The server cannot be reached. Check that it is running, and try again.");
  if (response.ok && content) return content;
  if (response.status === 401) askForKey({ optional: false });
  throw new Problem(
    response.status,
    content?.detail ?? `The server gave no usable answer (HTTP ${response.status}). Try again.`,
  );
}

/** `call` for the routes of one collection, aborted by `signal` unless the call brings its own. */
export function callsOf(collection, signal) {
  return (path, options) => call(`collections/${collection}/${path}`, { signal, ...options });
}

/** Returns a function that gives a new signal and aborts the one before, so that a slow answer never replaces a later one. */
export function turns(signal) {
  let current;
  signal.addEventListener("abort", () => current?.abort());
  return () => {
    current?.abort();
    current = new AbortController();
    return signal.aborted ? signal : current.signal;
  };
}

// A JavaScript number would round a 19-digit order number, so such a value stays as its digits.
function parse(text) {
  if (!/\d{16}[,}\]]/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  );
}
