// Calls to the HTTP API. Paths are relative, so the page works below any prefix.

import { askForKey, key } from "./key.js";

/** A failed call. `status` is 0 if the server could not be reached. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * Resolves to the response's JSON. Rejects with a Problem, or with an AbortError once `signal` is aborted.
 * In `query`, null and undefined are left out, an array repeats its parameter, and an object is sent as JSON.
 */
export async function call(path, { query, body, method = body ? "POST" : "GET", signal } = {}) {
  const headers = { ...(body && { "Content-Type": "application/json" }), ...authorization() };
  const response = await fetch(urlOf(path, query), {
    method,
    headers,
    signal,
    body: body && JSON.stringify(body),
    cache: "no-store",
  }).catch(() => null);
  const text = await response?.text().catch(() => "");
  signal?.throwIfAborted();
  return contentOf(response?.status ?? 0, text);
}

/** `call` with a file as the body. `sent(share)` follows the upload, which `fetch` cannot report. */
export async function upload(path, file, { query, signal, sent }) {
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open("POST", urlOf(path, query));
  for (const header of Object.entries(authorization())) request.setRequestHeader(...header);
  request.upload.addEventListener("progress", ({ loaded, total }) => sent(loaded / total));
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(file);
  });
  signal.throwIfAborted();
  return contentOf(request.status, request.responseText);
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

function authorization() {
  return key() ? { Authorization: `Bearer ${key()}` } : {};
}

function urlOf(path, query = {}) {
  const pairs = Object.entries(query)
    .flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]))
    .map(([name, value]) => [name, typeof value === "object" ? JSON.stringify(value) : value]);
  return `v1/${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

function contentOf(status, text) {
  if (!status) throw new Problem(0, "The server cannot be reached. Check that it is running, and try again.");
  let content;
  try {
    content = parse(text);
  } catch {
    // A proxy's error page is not JSON.
  }
  if (status < 300 && content) return content;
  if (status === 401) askForKey({ optional: false });
  throw new Problem(status, content?.detail ?? `The server gave no usable answer (HTTP ${status}). Try again.`);
}

// A JavaScript number would round a 19-digit order number, so such a value stays as its digits.
function parse(text) {
  if (!/\d{16}[,}\]]/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  );
}
