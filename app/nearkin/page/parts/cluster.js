// A cluster's colour and name, the same in every view.

import { el } from "../dom.js";

const GOLDEN_ANGLE = 137.508;
const LIGHTNESS = [0.6, 0.74, 0.67];

/** It depends on the id alone, so it lasts through rebuilds. It shows on light and on dark. */
export function colour(id) {
  if (id === null) return "oklch(0.66 0 0)";
  return `oklch(${LIGHTNESS[id % LIGHTNESS.length]} 0.14 ${Math.round((id * GOLDEN_ANGLE + 310) % 360)})`;
}

export function clusterName({ id, label }) {
  return el("span.cluster-name", { "--colour": colour(id) }, el("bdi", label));
}

/** With a `filter`, the link leads to those of the cluster's documents that it allows. */
export function clusterLink({ href }, cluster, filter) {
  return el("a.cluster-link", { href: href("clusters", { id: cluster.id, filter }) }, clusterName(cluster));
}

export function keywordList(keywords) {
  return el(
    "ul.keywords",
    { "aria-label": "Keywords" },
    keywords.map((word) => el("li", { dir: "auto" }, word)),
  );
}

export function bar(share, tint) {
  return el("span.bar", { "--share": Math.max(0, share), "--colour": tint, "aria-hidden": "true" });
}
