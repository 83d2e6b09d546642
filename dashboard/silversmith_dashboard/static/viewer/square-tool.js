// Drag a square whose side is a power of two. A click places one of the last size.

import { drawMarks } from "./marks.js";
import { clamp } from "./numbers.js";

export class SquareTool {
  #square = null;
  #side = 16;

  /** `sides` is the smallest and largest side allowed; `done` takes {index, top, left, side}. */
  constructor(sides, done) {
    Object.assign(this, { sides, done });
  }

  press(pane, anchor) {
    const { sizes } = pane.scene.geometry;
    const [rows, columns] = [sizes[pane.plane.rows], sizes[pane.plane.columns]];
    const smallest = this.sides[0];
    const largest = Math.min(this.sides[1], 2 ** Math.floor(Math.log2(Math.min(rows, columns))));
    if (!pane.covers(anchor) || largest < smallest) return null;
    const place = (side, top, left) => {
      top = clamp(Math.round(top), 0, rows - side);
      left = clamp(Math.round(left), 0, columns - side);
      this.#square = { plane: pane.plane, index: pane.frame.index, top, left, side };
    };
    const side = clamp(this.#side, smallest, largest);
    place(side, anchor.row - (side - 1) / 2, anchor.column - (side - 1) / 2);
    return {
      move: ({ row, column }) => {
        const [down, across] = [row - anchor.row, column - anchor.column];
        const reach = Math.max(Math.abs(down), Math.abs(across));
        if (reach < smallest / 2) return;
        const side = clamp(2 ** Math.round(Math.log2(reach)), smallest, largest);
        const start = (from, direction) => (direction < 0 ? from - side + 1 : from);
        place(side, start(anchor.row, down), start(anchor.column, across));
      },
      release: () => {
        const { index, top, left, side } = this.#square;
        [this.#side, this.#square] = [side, null];
        this.done({ index, top, left, side });
      },
      cancel: () => (this.#square = null),
    };
  }

  draw(pane) {
    if (this.#square?.plane !== pane.plane) return;
    const { top, left, side } = this.#square;
    const { rows, columns } = pane.plane;
    const region = { [rows]: [top, top + side], [columns]: [left, left + side] };
    drawMarks(pane, [{ region, color: "#ffffff", label: `${side} × ${side}` }]);
  }
}
