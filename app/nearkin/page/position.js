// The reader's position in a view, kept with its history entry so that Back returns to it.

const main = document.querySelector("main");

/** `link`, if given, is the one by which the reader is leaving. */
export function rememberPosition(link) {
  const href = main.contains(link) ? link.getAttribute("href") : null;
  const anchor = href && { href, index: linksTo(href).indexOf(link), top: link.getBoundingClientRect().top };
  history.replaceState({ ...history.state, scroll: scrollY, anchor }, "");
}

/** Puts the link that was followed back where it was, with the focus. It waits for a link that is still loading. */
export function restorePosition(signal) {
  const { scroll = 0, anchor } = history.state ?? {};
  scrollTo(0, scroll);
  if (!anchor) return;
  const observer = new MutationObserver(restore);
  const stop = () => observer.disconnect();

  function restore() {
    const link = linksTo(anchor.href)[anchor.index];
    if (!link) return;
    stop();
    for (const details of main.querySelectorAll("details")) details.open ||= details.contains(link);
    link.focus({ preventScroll: true });
    scrollBy(0, link.getBoundingClientRect().top - anchor.top);
  }

  observer.observe(main, { childList: true, subtree: true });
  signal.addEventListener("abort", stop);
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, stop, { once: true, signal });
  restore();
}

function linksTo(href) {
  return [...main.querySelectorAll("a")].filter((link) => link.getAttribute("href") === href);
}
