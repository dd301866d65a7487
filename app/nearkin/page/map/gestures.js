// Mouse, touch and pen on the map: drag, pinch, wheel, hover and tap.

const TAP_SLACK = 6;

/** Moves `camera`, then calls `moved()`. `hovered` and `tapped` get a pixel; `hovered` gets null when the mouse leaves. */
export function followPointers(canvas, camera, { moved, hovered, tapped }) {
  const down = new Map();
  let travelled = 0;
  const pixel = (event) => ({ x: event.offsetX, y: event.offsetY });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    travelled = down.size ? Infinity : 0;
    down.set(event.pointerId, pixel(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!down.has(event.pointerId)) return hovered(pixel(event));
    const before = grip(down);
    down.set(event.pointerId, pixel(event));
    const after = grip(down);
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    if (travelled <= TAP_SLACK) return;
    camera.pan(after.x - before.x, after.y - before.y);
    if (before.span && after.span) camera.zoomBy(after.span / before.span, after.x, after.y);
    moved();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (down.delete(event.pointerId) && travelled <= TAP_SLACK) tapped(pixel(event), event.pointerType);
  });
  canvas.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hovered(null));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A touchpad's pinch comes as small turns of the wheel with Ctrl held, and some mice count in lines.
      const rate = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
      camera.zoomBy(Math.exp(-event.deltaY * rate), event.offsetX, event.offsetY);
      moved();
    },
    { passive: false },
  );
}

/** The middle of the first two pointers, and the distance between them, which is 0 for a single one. */
function grip(down) {
  const [a, b = a] = down.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
}
