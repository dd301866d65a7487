// Which part of the map is in view. The map is the unit square; the screen is in CSS pixels.

const MARGIN = 36;
const MOST_ZOOM = 200;
const FRAMED_SHARE = 0.8;

export class Camera {
  width = 0;
  height = 0;

  /** `spelling` is what `toString` gave. Anything else shows the whole map. */
  constructor(spelling = "") {
    const values = spelling.split("_").map(Number);
    this.reset();
    if (values.length === 3 && values.every(Number.isFinite)) this.#set(...values);
  }

  toString() {
    const whole = this.zoom === 1 && this.x === 0.5 && this.y === 0.5;
    return whole ? "" : `${this.x.toFixed(4)}_${this.y.toFixed(4)}_${this.zoom.toFixed(2)}`;
  }

  reset() {
    this.#set(0.5, 0.5, 1);
  }

  pixel({ x, y }) {
    return { x: this.width / 2 + (x - this.x) * this.#scale, y: this.height / 2 + (y - this.y) * this.#scale };
  }

  sees(point) {
    const { x, y } = this.pixel(point);
    return x >= 0 && x <= this.width && y >= 0 && y <= this.height;
  }

  centre({ x, y }) {
    this.#set(x, y, this.zoom);
  }

  /** Shows all of the points, as closely as `mostZoom` allows. */
  frame(points, mostZoom) {
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) =>
      [Math.min, Math.max].map((extreme) => extreme(...points.map((point) => point[axis]))),
    );
    const zoom = Math.min(mostZoom, FRAMED_SHARE / Math.max(right - left, bottom - top));
    if (zoom <= 1) this.reset();
    else this.#set((left + right) / 2, (top + bottom) / 2, zoom);
  }

  /** Moves the map by pixels. */
  pan(right, down) {
    this.#set(this.x - right / this.#scale, this.y - down / this.#scale, this.zoom);
  }

  /** What lies under the pixel (x, y) stays there. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const shift = (1 - this.zoom / zoom) / this.#scale;
    this.#set(this.x + (x - this.width / 2) * shift, this.y + (y - this.height / 2) * shift, zoom);
  }

  get #scale() {
    return Math.max(1, Math.min(this.width, this.height) - 2 * MARGIN) * this.zoom;
  }

  #set(x, y, zoom) {
    this.x = clamp(x, 0, 1);
    this.y = clamp(y, 0, 1);
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
  }
}

export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}
