// Set the region of interest: the box in which regions are computed.

import { box, button, labelled, numberField } from "../dom.js";
import { drawMarks } from "../viewer/marks.js";
import { clamp } from "../viewer/numbers.js";
import { GRAB_PIXELS } from "../viewer/pointer.js";

const COLOR = "#56b4e9";

export class CropTool {
  /** {dim: [start, stop]} while the user changes it, otherwise null. */
  #draft = null;

  /** `apply(box)` asks for regions in a box, or with null in the whole image. */
  constructor(desk, apply) {
    this.desk = desk;
    this.sizes = { ...desk.setup.geometry.sizes };
    delete this.sizes.t;
    this.fields = Object.keys(this.sizes).map((dim) => {
      const field = (name, side) =>
        numberField(`${name} ${dim}`, { step: 1 }, (index) =>
          this.#setEdge(dim, side, index + side),
        );
      return { dim, first: field("First", 0), last: field("Last", 1) };
    });
    this.apply = (region) => {
      this.#draft = null;
      desk.scene.zoomTo(region ?? {}, 0.9);
      apply(region);
    };
    this.confirm = button("Find regions here", "Compute the regions in this box (Enter)", () =>
      this.apply(this.#box),
    );
    this.confirm.className = "primary";
    this.options = box(
      "group grow",
      ...this.fields.toReversed().map(({ dim, first, last }) => labelled(dim, first, "to", last)),
      this.confirm,
      button("Whole image", "Compute the regions in the whole image", () => this.apply(null)),
    );
    desk.on("state", () => this.#show());
    desk.board.decorations.add((pane) => {
      const region = this.#draft ?? desk.state.crop;
      if (region) drawMarks(pane, [{ region, color: COLOR }]);
    });
  }

  get #box() {
    const whole = Object.entries(this.sizes).map(([dim, size]) => [dim, [0, size]]);
    return { ...Object.fromEntries(whole), ...(this.#draft ?? this.desk.state.crop) };
  }

  press(pane, anchor) {
    const before = this.#draft;
    const cancel = () => (this.#draft = before);
    const axes = { row: pane.plane.rows, column: pane.plane.columns };
    const grabbed = this.#edgesNear(pane, anchor, axes);
    if (grabbed.length) {
      const move = (to) =>
        grabbed.forEach(([way, side]) => this.#setEdge(axes[way], side, to[way] + 0.5));
      return { move, cancel };
    }
    const move = (to) => {
      const region = this.#box;
      for (const [way, dim] of Object.entries(axes)) {
        const ends = [anchor[way], to[way]].map((at) =>
          clamp(Math.round(at), 0, this.sizes[dim] - 1),
        );
        region[dim] = [Math.min(...ends), Math.max(...ends) + 1];
      }
      if (pane.plane.normal in region) region[pane.plane.normal] = this.#depthFor(pane, region);
      this.#draft = region;
      this.#show();
    };
    return { move, cancel };
  }

  key({ key, target }) {
    if (!this.#draft || target.matches("button")) return false;
    if (key === "Enter") this.apply(this.#box);
    else if (key === "Escape") this.leave();
    else return false;
    return true;
  }

  leave() {
    this.#draft = null;
    this.#show();
  }

  /** A new box is as deep as it is wide, about the slice on which it is drawn. */
  #depthFor({ plane, frame }, region) {
    const { spacing } = this.desk.setup.geometry;
    const lengths = [plane.rows, plane.columns].map(
      (d) => (region[d][1] - region[d][0]) * spacing[d],
    );
    const half = Math.ceil(Math.max(...lengths) / 2 / spacing[plane.normal]);
    const middle = frame.index[plane.normal];
    return [Math.max(middle - half, 0), Math.min(middle + half + 1, this.sizes[plane.normal])];
  }

  #edgesNear(pane, voxel, axes) {
    if (!this.#draft && !this.desk.state.crop) return [];
    const region = this.#box;
    const slack = (dim) => GRAB_PIXELS / pane.scale / this.desk.setup.geometry.spacing[dim];
    const offsets = (way) =>
      region[axes[way]].map((edge) => (voxel[way] + 0.5 - edge) / slack(axes[way]));
    const ways = Object.keys(axes);
    if (ways.some((way) => offsets(way)[0] < -1 || offsets(way)[1] > 1)) return [];
    return ways
      .map((way) => [way, offsets(way).findIndex((offset) => Math.abs(offset) <= 1)])
      .filter(([, side]) => side >= 0);
  }

  #setEdge(dim, side, edge) {
    const [start, stop] = this.#box[dim];
    const moved = Math.round(edge);
    const span = side
      ? [start, clamp(moved, start + 1, this.sizes[dim])]
      : [clamp(moved, 0, stop - 1), stop];
    this.#draft = { ...this.#box, [dim]: span };
    this.#show();
  }

  #show() {
    const region = this.#box;
    for (const { dim, first, last } of this.fields) {
      [first.value, last.value] = [region[dim][0], region[dim][1] - 1];
    }
    this.confirm.disabled = !this.#draft;
    this.desk.board.redrawInk();
  }
}
