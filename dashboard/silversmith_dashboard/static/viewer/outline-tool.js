// Draw a closed outline: corner by corner, or freehand in one drag.

import { GRAB_PIXELS, reverses } from "./pointer.js";

const DOUBLE_CLICK_MS = 400;

export function polyline(points) {
  const path = new Path2D();
  for (const { row, column } of points) path.lineTo(column, row);
  return path;
}

export function asPairs(points) {
  return points.map(({ row, column }) => [row, column]);
}

export class OutlineTool {
  #points = [];
  #plane = null;
  #frame = null;
  #reversed = false;
  #pressedAt = -Infinity;

  /** `done` takes {plane, frame, points, reversed}; `color(reversed)` gives the line's colour. */
  constructor({ freehand = false, color = () => "#ffffff", done }) {
    Object.assign(this, { freehand, color, done });
  }

  press(pane, voxel, event) {
    if (this.#frame?.place !== pane.frame.place) this.leave();
    if (!this.#points.length) this.#reversed = reverses(event);
    this.#frame = pane.frame;
    this.#plane = pane.plane;
    const quick = event.timeStamp - this.#pressedAt < DOUBLE_CLICK_MS;
    this.#pressedAt = event.timeStamp;
    const grabbed = this.#points.findIndex((point) => this.#isUnderPointer(pane, point));
    if (grabbed >= 0) {
      const closes = grabbed === 0 || (quick && grabbed === this.#points.length - 1);
      return this.#dragCorner(pane, grabbed, closes);
    }
    this.#points.push(voxel);
    const start = pane.pointer;
    let tracing = this.freehand;
    return {
      move: (next) => {
        tracing ||= Math.hypot(pane.pointer.x - start.x, pane.pointer.y - start.y) > GRAB_PIXELS;
        if (tracing) this.#points.push(next);
      },
      release: () => this.freehand && this.#close(),
      cancel: () => this.leave(),
    };
  }

  key({ key }) {
    if (!this.#points.length) return false;
    if (key === "Enter") this.#close();
    else if (key === "Escape") this.leave();
    else if (key === "Backspace" || key === "z") this.#points.pop();
    else return false;
    return true;
  }

  leave() {
    this.#points = [];
  }

  draw(pane) {
    if (!this.#points.length || this.#frame.place !== pane.frame.place) return;
    const color = this.color(this.#reversed);
    const path = polyline([...this.#points, ...(pane.pointer ? [pane.toVoxel(pane.pointer)] : [])]);
    pane.ink.lineJoin = "round";
    pane.stroke(path, "rgb(0 0 0 / 60%)", 3.5);
    pane.stroke(path, color, 1.5);
    pane.ink.fillStyle = color;
    for (const point of this.freehand ? this.#points.slice(0, 1) : this.#points) {
      const { x, y } = pane.toScreen(point);
      const radius = point === this.#points[0] ? 4 : 2;
      pane.ink.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
  }

  #isUnderPointer(pane, point) {
    const { x, y } = pane.toScreen(point);
    return pane.pointer && Math.hypot(x - pane.pointer.x, y - pane.pointer.y) <= GRAB_PIXELS;
  }

  #dragCorner(pane, corner, closes) {
    let moved = false;
    return {
      move: (voxel) => {
        moved ||= !this.#isUnderPointer(pane, this.#points[corner]);
        if (moved) this.#points[corner] = voxel;
      },
      release: () => closes && !moved && this.#points.length > 2 && this.#close(),
    };
  }

  #close() {
    const points = this.#points;
    this.leave();
    if (points.length > 2)
      this.done({ plane: this.#plane, frame: this.#frame, points, reversed: this.#reversed });
  }
}
