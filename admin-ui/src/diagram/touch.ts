// Panning with one finger and zooming with two, or with Ctrl and the wheel. bpmn-js knows only the mouse.

import type Canvas from "diagram-js/lib/core/Canvas";

const MIN_ZOOM = 0.1;
const MAX_ZOOM = 3;
const WHEEL_PIXELS_PER_DOUBLING = 300;

type Point = { x: number; y: number };

/** Zooms around a point of the window, or else around the middle. */
export function zoomBy(canvas: Canvas, factor: number, around?: Point) {
  const box = canvas.getContainer().getBoundingClientRect();
  const centre = around ? { x: around.x - box.left, y: around.y - box.top } : { x: box.width / 2, y: box.height / 2 };
  canvas.zoom(Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, canvas.zoom() * factor)), centre);
}

const distance = (from: Point, to: Point) => Math.hypot(from.x - to.x, from.y - to.y);

export function enableTouch(canvas: Canvas) {
  const container = canvas.getContainer();
  const fingers = new Map<number, Point>();
  const lift = (event: PointerEvent) => fingers.delete(event.pointerId);
  container.style.touchAction = "none";
  container.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") fingers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  });
  container.addEventListener("pointermove", (event) => {
    const before = fingers.get(event.pointerId);
    if (!before) return;
    const now = { x: event.clientX, y: event.clientY };
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    fingers.set(event.pointerId, now);
    if (other) zoomBy(canvas, distance(now, other) / Math.max(1, distance(before, other)), other);
    else canvas.scroll({ dx: now.x - before.x, dy: now.y - before.y });
  });
  container.addEventListener("pointerup", lift);
  container.addEventListener("pointercancel", lift);
}

/** The wheel alone is left to scroll the page. A trackpad's pinch arrives as Ctrl and the wheel. */
export function enableWheelZoom(canvas: Canvas) {
  const zoom = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(canvas, 2 ** (-event.deltaY / WHEEL_PIXELS_PER_DOUBLING), {
      x: event.clientX,
      y: event.clientY,
    });
  };
  canvas.getContainer().addEventListener("wheel", zoom, { passive: false });
}
