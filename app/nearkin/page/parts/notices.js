// What stands in for content: nothing to show, not yet, or an error.

import { Problem } from "../api.js";
import { button, el, fill } from "../dom.js";
import { askForKey } from "../key.js";

export function blank(heading, text, ...actions) {
  return el("div.blank", el("h2", heading), el("p", text), actions);
}

/** The title of a view, and a sentence under it. */
export function heading(title, ...lead) {
  return el("header.heading", el("h1", title), el("p", lead));
}

export function caveat(...content) {
  return el("p.caveat", content);
}

export function waiting(text) {
  return el("p.waiting", { role: "status" }, text);
}

export function unbuilt({ href }, what) {
  const text = `${what} with the first build. Until then the collection is searched by words alone.`;
  return blank("Not built yet", text, el("a", { href: href("builds") }, "Go to the builds"));
}

/** Null for a call that was abandoned. */
export function failure(error, retry) {
  if (error.name === "AbortError") return null;
  if (!(error instanceof Problem)) reportError(error);
  const passing = error.status === 0 || error.status >= 500;
  return el(
    "div.failure",
    { role: "alert" },
    el("p", error.message),
    error.status === 403 && button("Use another key", () => askForKey({ optional: true })),
    passing && retry && button("Try again", retry),
  );
}

/** Runs `work`, and shows in `place` why it failed, if it does. That is scrolled into view, unless `background`. */
export async function attempt(place, work, { background = false } = {}) {
  try {
    await work();
  } catch (error) {
    const notice = failure(error, () => attempt(place, work));
    if (!notice) return;
    fill(place, notice);
    if (!background) notice.scrollIntoView({ block: "nearest" });
  }
}
