// Where the hits' numbered pins go. Hits lie close together by nature, so pins step aside for one another.

export const PIN_RADIUS = 10;
const GAP = 2 * PIN_RADIUS + 4;
const GOLDEN_ANGLE = 2.39996;
const TRIES = 400;

/** For each hit in view, best first, the nearest pixel `x`, `y` at which its pin covers no other pin and no hit. */
export function pinsOf(hits, camera) {
  const spots = hits.filter((hit) => camera.sees(hit)).map((hit) => ({ hit, ...camera.pixel(hit) }));
  const pins = [];
  const apart = (pin, others, gap) => others.every(({ x, y }) => Math.hypot(pin.x - x, pin.y - y) >= gap);
  const inside = ({ x, y }) => Math.min(x, y, camera.width - x, camera.height - y) > PIN_RADIUS;
  for (const spot of spots) {
    const others = spots.filter((each) => each !== spot);
    const spiral = Array.from({ length: TRIES }, (_, turn) => {
      const [reach, angle] = [5 * Math.sqrt(turn), turn * GOLDEN_ANGLE];
      return { hit: spot.hit, x: spot.x + reach * Math.cos(angle), y: spot.y + reach * Math.sin(angle) };
    });
    pins.push(spiral.find((pin) => inside(pin) && apart(pin, pins, GAP) && apart(pin, others, PIN_RADIUS + 8)) ?? spot);
  }
  return pins;
}
