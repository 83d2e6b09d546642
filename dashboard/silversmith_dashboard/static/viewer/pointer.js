// Turns the pointer and the wheel over a pane into navigation, or hands them to the current tool.
//
// A tool is an object with any of these, each given the pane:
//   press(pane, voxel, event)  returns a drag, {move(voxel, event), release(), cancel()}, or nothing
//   wheel(pane, steps)         Shift and the wheel
//   key(event)                 returns whether it took the key
//   draw(pane)                 on the pane's ink
//   leave()                    another tool was chosen

import { windowAround } from "./windows.js";

const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
const WINDOW_DRAG_PIXELS = 250;
const WHEEL_NOTCH = 40;

/** How near the pointer must be to a corner or an edge to take hold of it. */
export const GRAB_PIXELS = 7;

/** Whether the key is held that turns adding into subtracting. Desktops claim one or the other. */
export function reverses(event) {
  return event.altKey || event.ctrlKey || event.metaKey;
}

export function attachPointer(pane, board) {
  const { stage } = pane;
  let drag = null;
  const locate = (event) => {
    const { left, top } = stage.getBoundingClientRect();
    pane.pointer = { x: event.clientX - left, y: event.clientY - top };
    return pane.toVoxel(pane.pointer);
  };
  const finish = (ending) => {
    drag?.[ending]?.();
    drag = board.drag = null;
    board.redrawInk();
  };

  stage.oncontextmenu = (event) => event.preventDefault();
  stage.onpointerdown = (event) => {
    if (drag || !pane.frame) return;
    event.preventDefault();
    board.element.focus({ preventScroll: true });
    board.pressed = pane;
    drag = beginDrag(pane, board, locate(event), event);
    board.drag = drag && { cancel: () => finish("cancel") };
    stage.setPointerCapture(event.pointerId);
    board.redrawInk();
  };
  stage.onpointermove = (event) => {
    if (!pane.frame) return;
    // The browser merges moves to one per frame; a stroke needs all of them.
    const moves = event.getCoalescedEvents?.() ?? [];
    for (const move of drag ? moves.slice(0, -1) : []) drag.move?.(locate(move), event);
    const voxel = locate(event);
    if (drag) drag.move?.(voxel, event);
    else if (event.shiftKey && pane.covers(voxel)) pane.scene.moveTo(pane.indexOf(voxel));
    board.point(pane, event);
  };
  stage.onpointerup = () => finish("release");
  stage.onpointercancel = () => finish("cancel");
  stage.onpointerleave = () => {
    pane.pointer = null;
    board.redrawInk();
  };
  attachWheel(pane, board, () => drag !== null);
}

function beginDrag(pane, board, voxel, event) {
  if (event.button === RIGHT) return windowDrag(pane);
  if (event.button === MIDDLE || board.panning || !board.tool?.press) {
    return panDrag(pane, voxel, event.button === LEFT);
  }
  return event.button === LEFT ? (board.tool.press(pane, voxel, event) ?? null) : null;
}

/** Pans; with `locates`, a click that does not move sets the position instead. */
function panDrag(pane, voxel, locates) {
  const start = pane.pointer;
  let moved = false;
  return {
    move() {
      moved ||= Math.hypot(pane.pointer.x - start.x, pane.pointer.y - start.y) > 3;
      if (moved) pane.pin(voxel, pane.pointer);
    },
    release() {
      if (locates && !moved && pane.covers(voxel)) pane.scene.moveTo(pane.indexOf(voxel));
    },
  };
}

function windowDrag(pane) {
  if (!pane.scene.window) return null;
  const start = pane.pointer;
  const [low, high] = pane.scene.window;
  return {
    move() {
      const across = (pane.pointer.x - start.x) / WINDOW_DRAG_PIXELS;
      const down = (pane.pointer.y - start.y) / WINDOW_DRAG_PIXELS;
      const level = (low + high) / 2 + down * (high - low);
      pane.scene.setWindow(windowAround(level, (high - low) * Math.exp(across)));
    },
  };
}

function attachWheel(pane, board, isDragging) {
  let travelled = 0;
  const onWheel = (event) => {
    event.preventDefault();
    if (isDragging() || !pane.frame) return;
    // With Shift, browsers report the wheel as horizontal.
    const distance = (event.deltaY || event.deltaX) * (event.deltaMode ? WHEEL_NOTCH : 1);
    const plain = !event.shiftKey && !event.altKey;
    if (event.ctrlKey || event.metaKey || (plain && !board.axisOf(pane))) {
      pane.zoomBy(Math.exp(-Math.sign(distance) * Math.min(Math.abs(distance) / 100, 0.2)));
      return;
    }
    // A touchpad sends many small distances, which add up to a step.
    travelled += distance;
    if (Math.abs(travelled) < WHEEL_NOTCH) return;
    const steps = -Math.sign(travelled);
    travelled = 0;
    if (event.shiftKey) board.tool?.wheel?.(pane, steps);
    else pane.scene.step(event.altKey ? "t" : board.axisOf(pane), steps);
  };
  pane.stage.addEventListener("wheel", onWheel, { passive: false });
}
