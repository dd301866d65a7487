// One frame of the map.

import { clip } from "../format.js";
import { colour } from "../parts/cluster.js";
import { clamp } from "./camera.js";
import { PIN_RADIUS, pinsOf } from "./pins.js";

const AREA_OF_A_LABEL = 28_000;
const MOST_TITLED = 60;
const LINE_HEIGHT = 17;

/** The points by cluster, largest first, each group with its `label` and the `centre` where that belongs. */
export function groupsOf(points, clusters) {
  const labels = new Map(clusters.map(({ id, label }) => [id, label]));
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const groups = [...Map.groupBy(points, (point) => point.cluster)].map(([id, members]) => {
    const [x, y] = ["x", "y"].map((axis) => median(members.map((point) => point[axis])));
    // A cluster may lie in several islands, so its label goes on a member and not on the water between them.
    const distance = (point) => Math.hypot(point.x - x, point.y - y);
    const centre = members.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    return { id, members, centre, label: labels.get(id) };
  });
  return groups.sort((a, b) => b.members.length - a.members.length);
}

/** `hits` are points with a `badge` to write on them, `chosen` is a cluster's id or null, `active` a point or null. */
export function paint(canvas, camera, scene) {
  const pen = canvas.getContext("2d");
  const { color: ink, backgroundColor: paper, fontFamily: face } = getComputedStyle(canvas);
  const total = scene.groups.reduce((sum, { members }) => sum + members.length, 0);
  const radius = clamp((Math.min(camera.width, camera.height) / 8) * Math.sqrt(camera.zoom / total), 1.5, 6);
  const inFront = scene.groups.filter(({ id }) => scene.chosen === null || id === scene.chosen);
  const frame = { ...scene, pen, camera, ink, paper, face, radius, inFront, pins: pinsOf(scene.hits, camera) };
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  paintPoints(frame);
  paintLabels(frame);
  paintPins(frame);
  if (scene.active) {
    const pin = frame.pins.find(({ hit }) => hit === scene.active);
    Object.assign(pen, { strokeStyle: ink, lineWidth: 2 });
    disc(pen, pin ?? camera.pixel(scene.active), (pin ? PIN_RADIUS : radius) + 3);
    pen.stroke();
  }
}

function paintPoints({ pen, camera, groups, inFront, hits, chosen, radius }) {
  for (const group of groups) {
    pen.fillStyle = colour(group.id);
    pen.globalAlpha = inFront.includes(group) ? (hits.length && chosen === null ? 0.55 : 0.9) : 0.14;
    for (const point of group.members) {
      if (!camera.sees(point)) continue;
      disc(pen, camera.pixel(point), radius);
      pen.fill();
    }
  }
  pen.globalAlpha = 1;
}

/** The larger clusters' labels, or the documents' titles once few are in view. None covers another, or a pin. */
function paintLabels({ pen, camera, inFront, pins, radius, ink, paper, face }) {
  const taken = pins.map(({ x, y }) => ({ x, y, width: 2 * PIN_RADIUS }));
  // A label touches its dot or is left out, since one that has moved aside seems to name another dot.
  const write = (text, point, places) => {
    const { width } = pen.measureText(text);
    const { x, y } = camera.pixel(point);
    const [aside, above] = [width / 2 + radius + 5, radius + LINE_HEIGHT / 2];
    const centred = clamp(x, width / 2 + 4, camera.width - width / 2 - 4);
    const spots = {
      on: { x: centred, y },
      above: { x: centred, y: y - above },
      below: { x: centred, y: y + above },
      right: { x: x + aside, y },
      left: { x: x - aside, y },
    };
    const fits = ({ x, y }) =>
      Math.min(x, camera.width - x) > width / 2 &&
      Math.min(y, camera.height - y) > LINE_HEIGHT / 2 &&
      taken.every((box) => Math.abs(box.y - y) >= LINE_HEIGHT || Math.abs(box.x - x) > (box.width + width) / 2 + 2);
    const spot = places.map((place) => spots[place]).find(fits);
    if (!spot) return;
    taken.push({ ...spot, width });
    pen.strokeText(text, spot.x, spot.y);
    pen.fillText(text, spot.x, spot.y);
  };
  Object.assign(pen, { fillStyle: ink, strokeStyle: paper, lineWidth: 4, font: `500 12px ${face}` });
  const length = clamp(Math.round(camera.width / 15), 16, 40);
  const seen = inFront.flatMap(({ members }) => members.filter((point) => camera.sees(point)));
  if (camera.zoom >= 3 && seen.length <= MOST_TITLED) {
    for (const point of seen) write(clip(point.title || point.id, length), point, ["right", "left", "below", "above"]);
    return;
  }
  const labelled = inFront.filter(({ label, centre }) => label && camera.sees(centre));
  const room = Math.ceil((camera.width * camera.height) / AREA_OF_A_LABEL);
  for (const { label, centre } of labelled.slice(0, room)) write(clip(label, length), centre, ["on", "above", "below"]);
}

function paintPins({ pen, camera, pins, radius, ink, paper, face }) {
  Object.assign(pen, { font: `600 11px ${face}`, strokeStyle: ink, lineWidth: 1 });
  for (const pin of pins) {
    const spot = camera.pixel(pin.hit);
    pen.beginPath();
    pen.moveTo(spot.x, spot.y);
    pen.lineTo(pin.x, pin.y);
    pen.stroke();
    pen.fillStyle = colour(pin.hit.cluster);
    disc(pen, spot, Math.max(radius, 3));
    pen.fill();
    pen.stroke();
  }
  for (const pin of pins) {
    pen.fillStyle = ink;
    disc(pen, pin, PIN_RADIUS);
    pen.fill();
    pen.fillStyle = paper;
    pen.fillText(pin.hit.badge, pin.x, pin.y + 0.5);
  }
}

function disc(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}
