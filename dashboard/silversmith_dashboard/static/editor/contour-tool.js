// Polygon and freehand outlines, whose inside is added to the structure or cut out of it.

import { OutlineTool, polyline } from "../viewer/outline-tool.js";
import { ERASE_COLOR, pointsOf } from "./gestures.js";
import { MASK_FILL } from "./layers.js";

export function contourTool(desk, { freehand }) {
  const color = (reversed) => (reversed ? ERASE_COLOR : (desk.structure?.color ?? "#ffffff"));
  const done = ({ plane, frame, points, reversed }) => {
    const fillStyle = color(reversed);
    const sketch = (pane) => {
      if (pane.frame.place !== frame.place) return;
      const path = new Path2D();
      path.addPath(polyline(points), pane.matrix);
      pane.ink.save();
      Object.assign(pane.ink, { fillStyle, globalAlpha: MASK_FILL }).fill(path, "evenodd");
      pane.ink.restore();
    };
    const outline = { points: pointsOf(plane, frame, points), plane: [plane.rows, plane.columns] };
    desk.edit({ tool: "polygon", ...outline, erase: reversed }, sketch);
  };
  return new OutlineTool({ freehand, color, done });
}
