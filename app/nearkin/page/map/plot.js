// The map as a control: a canvas, its zoom buttons, and the title of the point in hand.

import { record } from "../address.js";
import { el, fill, keyOf } from "../dom.js";
import { clip } from "../format.js";
import { clusterName } from "../parts/cluster.js";
import { rememberPosition } from "../position.js";
import { Camera, clamp } from "./camera.js";
import { followPointers } from "./gestures.js";
import { groupsOf, paint } from "./painting.js";
import { PIN_RADIUS, pinsOf } from "./pins.js";

const REACH = { mouse: 14, touch: 26 };
const STEP = 60;
const ZOOM = 1.6;
const MOST_FRAMING_ZOOM = 8;
const SMALL_WIDTH = 500;

export class Plot {
  #context;
  #points;
  #scene;
  #camera;
  #canvas = el("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Map of the documents",
    "aria-describedby": "map-help",
  });
  #tip = el("div.tip", { role: "status", onpointerup: () => this.#open(this.#scene.active) });
  #frame = 0;
  #timer = 0;

  constructor(context, points, clusters) {
    this.#context = context;
    this.#points = points;
    this.#scene = { groups: groupsOf(points, clusters), hits: [], chosen: null, active: null };
    const camera = (this.#camera = new Camera(context.params.at));
    const control = (sign, label, key) =>
      el("button", { type: "button", "aria-label": label, title: label, onclick: () => this.#press(key) }, sign);
    const controls = el(
      "div.zoom",
      control("+", "Zoom in", "+"),
      control("−", "Zoom out", "-"),
      control("⌂", "Show the whole map", "0"),
    );
    this.node = el("div.plot", this.#canvas, controls, this.#tip);

    followPointers(this.#canvas, camera, {
      moved: () => this.#moved(),
      hovered: (pixel) => this.point(pixel && this.#nearest(pixel, REACH.mouse)),
      tapped: (pixel, kind) => {
        const point = this.#nearest(pixel, REACH[kind] ?? REACH.touch);
        // A finger cannot hover, so its first tap shows the title and its second opens the document.
        if (kind === "mouse" || point === this.#scene.active) this.#open(point);
        else this.point(point, { tappable: true });
      },
    });
    this.#canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(keyOf(event))) event.preventDefault();
    });
    const observer = new ResizeObserver(() => this.#resize());
    observer.observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(), {
      signal: context.signal,
    });
    context.signal.addEventListener("abort", () => {
      observer.disconnect();
      clearTimeout(this.#timer);
    });
  }

  /** `hits` are points with a `badge`. With `reveal` they are brought into view, and spread out on a small screen. */
  mark(hits, { reveal }) {
    const camera = this.#camera;
    this.#scene.hits = hits;
    this.point(null);
    this.#resize();
    if (reveal && hits.length && (camera.width < SMALL_WIDTH || !hits.every((hit) => camera.sees(hit)))) {
      camera.frame(hits, MOST_FRAMING_ZOOM);
      this.#moved();
    }
  }

  /** Fades every other cluster; null fades none. */
  choose(cluster) {
    this.#scene.chosen = cluster;
    this.#draw();
  }

  /** Rings a point and shows its title; null shows none. A `tappable` title opens the document. */
  point(point, { tappable = false } = {}) {
    if (point === this.#scene.active) return;
    this.#tip.classList.toggle("tappable", tappable && Boolean(point));
    this.#scene.active = point;
    this.#canvas.classList.toggle("pointing", Boolean(point));
    this.#draw();
    if (!point || !this.#camera.sees(point)) return void fill(this.#tip);
    const group = this.#scene.groups.find(({ id }) => id === point.cluster);
    fill(
      this.#tip,
      el("strong", { dir: "auto" }, clip(point.title || point.id, 140)),
      group?.label && clusterName(group),
    );
    const { offsetWidth: width, offsetHeight: height } = this.#tip;
    const { x, y } =
      pinsOf(this.#scene.hits, this.#camera).find(({ hit }) => hit === point) ?? this.#camera.pixel(point);
    const left = clamp(x - width / 2, 8, this.#camera.width - width - 8);
    this.#tip.style.translate = `${Math.round(left)}px ${Math.round(y > height + 28 ? y - height - 20 : y + 20)}px`;
  }

  /** Returns whether the key means anything here. */
  #press(name) {
    const camera = this.#camera;
    const { active } = this.#scene;
    const zoomIn = () => {
      if (active) camera.centre(active);
      camera.zoomBy(ZOOM);
    };
    const moves = {
      arrowleft: () => camera.pan(STEP, 0),
      arrowright: () => camera.pan(-STEP, 0),
      arrowup: () => camera.pan(0, STEP),
      arrowdown: () => camera.pan(0, -STEP),
      "+": zoomIn,
      "=": zoomIn,
      "-": () => camera.zoomBy(1 / ZOOM),
      0: () => camera.reset(),
    };
    const others = {
      n: () => this.#step(1),
      p: () => this.#step(-1),
      enter: () => this.#open(active),
      escape: () => this.point(null),
    };
    (moves[name] ?? others[name])?.();
    if (name in moves) this.#moved();
    return name in moves || name in others;
  }

  /** Goes through the hits, or without any, through the points in view. */
  #step(direction) {
    const { hits, groups, chosen, active } = this.#scene;
    const inView = () =>
      groups
        .flatMap(({ id, members }) => (chosen === null || id === chosen ? members : []))
        .filter((point) => this.#camera.sees(point));
    const points = hits.length ? hits : inView();
    const index = points.indexOf(active);
    const next = points.at(index < 0 ? Math.min(direction, 0) : (index + direction) % points.length) ?? null;
    if (next && !this.#camera.sees(next)) {
      this.#camera.centre(next);
      this.#moved();
    }
    this.point(next);
  }

  /** Pins lie on top, so they are tried first. */
  #nearest(pixel, reach) {
    const distance = ({ x, y }) => Math.hypot(x - pixel.x, y - pixel.y);
    const pin = pinsOf(this.#scene.hits, this.#camera).find((each) => distance(each) <= PIN_RADIUS + 2);
    if (pin) return pin.hit;
    let [best, least] = [null, reach];
    for (const point of [...this.#scene.hits, ...this.#points]) {
      const away = distance(this.#camera.pixel(point));
      if (away < least) [best, least] = [point, away];
    }
    return best;
  }

  #open(point) {
    if (!point) return;
    this.#remember();
    rememberPosition(null);
    location.hash = this.#context.href("document", { id: point.id });
  }

  #moved() {
    this.point(null);
    this.#draw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#remember(), 150);
  }

  #remember() {
    record({ at: String(this.#camera) });
  }

  #resize() {
    const canvas = this.#canvas;
    Object.assign(this.#camera, { width: canvas.clientWidth, height: canvas.clientHeight });
    Object.assign(canvas, {
      width: canvas.clientWidth * devicePixelRatio,
      height: canvas.clientHeight * devicePixelRatio,
    });
    paint(canvas, this.#camera, this.#scene);
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => paint(this.#canvas, this.#camera, this.#scene));
  }
}
