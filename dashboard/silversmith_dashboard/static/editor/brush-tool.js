// The round brush and eraser. A stroke is drawn here as it is made, and sent whole.

import { box, labelled, menu, numberField, slider } from "../dom.js";
import { clamp } from "../viewer/numbers.js";
import { polyline } from "../viewer/outline-tool.js";
import { reverses } from "../viewer/pointer.js";
import { ERASE_COLOR, hoveredVoxel, pointsOf, showsImage } from "./gestures.js";
import { MASK_FILL } from "./layers.js";

const SIZE_STEP = 1.2;
const START_VOXELS = 9;

/** The size and shape that the brush and the eraser share. */
export class BrushTip {
  ball = false;

  constructor(desk) {
    this.desk = desk;
    const { spacing, unit, planes } = desk.setup.geometry;
    const finest = Math.min(spacing[planes[0].rows], spacing[planes[0].columns]);
    this.range = [finest, Math.max(finest, Math.max(...planes[0].extent) / 2)];
    const [min, max] = this.range.map(Math.log);
    this.slider = slider("Brush size", { min, max, step: "any" }, (log) =>
      this.resize(Math.exp(log)),
    );
    this.field = numberField(`Diameter in ${unit}`, {}, (size) => this.resize(size));
    const shapes = [
      ["disc", "Disc: this slice"],
      ["ball", "Ball: through slices"],
    ];
    const shape = menu("Brush shape", shapes, (choice) => {
      this.ball = choice === "ball";
      desk.board.element.focus({ preventScroll: true });
    });
    const size = labelled("Diameter", this.slider, this.field, unit);
    this.options = box("group", size, planes.length > 1 && shape);
    this.resize(Math.min(START_VOXELS * finest, this.range[1] / 10));
  }

  resize(diameter) {
    this.diameter = Number(clamp(diameter, ...this.range).toPrecision(3));
    this.slider.value = Math.log(this.diameter);
    this.field.value = this.diameter;
    this.desk.board.redrawInk();
  }
}

export class BrushTool {
  constructor(desk, tip, { erases }) {
    Object.assign(this, { desk, tip, erases, options: tip.options });
  }

  press(pane, voxel, event) {
    const { desk } = this;
    if (!desk.structure) return null;
    const { frame, plane } = pane;
    const { diameter, ball } = this.tip;
    const erase = this.erases !== reverses(event);
    const { color } = desk.structure;
    const voxels = [voxel];
    const sketch = (target) => {
      if (target.frame.place === frame.place)
        sketchStroke(target, voxels, diameter, erase ? null : color);
    };
    desk.board.decorations.add(sketch);
    return {
      move: (next) => voxels.push(next),
      cancel: () => desk.board.decorations.delete(sketch),
      release: () => {
        const points = pointsOf(plane, frame, voxels);
        const within = ball ? null : [plane.rows, plane.columns];
        desk.edit({ tool: "brush", points, radius: diameter / 2, plane: within, erase }, sketch);
      },
    };
  }

  wheel(_pane, steps) {
    this.tip.resize(this.tip.diameter * SIZE_STEP ** steps);
  }

  draw(pane) {
    const { board, structure } = this.desk;
    const voxel = hoveredVoxel(board, pane);
    if (!voxel || !structure) return;
    const { x, y } = pane.toScreen(voxel);
    const { ink } = pane;
    ink.beginPath();
    ink.arc(x, y, (pane.scale * this.tip.diameter) / 2, 0, 2 * Math.PI);
    Object.assign(ink, { strokeStyle: "rgb(0 0 0 / 60%)", lineWidth: 3 }).stroke();
    const erasing = this.erases !== board.reversed;
    ink.setLineDash(erasing ? [4, 3] : []);
    Object.assign(ink, { strokeStyle: erasing ? ERASE_COLOR : structure.color, lineWidth: 1.5 });
    ink.stroke();
  }
}

/** Paints with `color`; without one, uncovers the bare image. */
function sketchStroke(pane, voxels, diameter, color) {
  const { ink } = pane;
  const path = new Path2D();
  // A path of one point is not stroked at all.
  const dot = { ...voxels[0], column: voxels[0].column + 1e-3 };
  path.addPath(polyline([dot, ...voxels]), pane.matrix);
  ink.save();
  Object.assign(ink, { lineWidth: pane.scale * diameter, lineCap: "round", lineJoin: "round" });
  ink.globalAlpha = color ? MASK_FILL + 0.1 : 1;
  ink.strokeStyle = color ?? bareImage(pane);
  ink.stroke(path);
  ink.restore();
}

function bareImage(pane) {
  const canvas = showsImage(pane) && pane.frame.tiles.get("image")?.canvas;
  if (!canvas) return "#000000";
  const pattern = pane.ink.createPattern(canvas, "no-repeat");
  pattern.setTransform(pane.matrix.translate(-0.5, -0.5));
  return pattern;
}
