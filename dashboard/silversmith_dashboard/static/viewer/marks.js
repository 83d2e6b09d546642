// Boxes and the crosshair, drawn on a pane's ink.

const CROSSHAIR = "rgb(255 214 64 / 70%)";
const CROSSHAIR_GAP = 10;

/** Outline each box, {region: {dim: [start, stop]}, color, label}, that the slice cuts. */
export function drawMarks(pane, marks) {
  const { plane, frame, scene } = pane;
  for (const { region, color, label } of marks) {
    const span = (dim) => region[dim] ?? [0, scene.geometry.sizes[dim]];
    const cut = Object.entries(frame.index).every(([d, i]) => i >= span(d)[0] && i < span(d)[1]);
    if (!cut) continue;
    const [[top, bottom], [left, right]] = [span(plane.rows), span(plane.columns)];
    const path = new Path2D();
    path.rect(left - 0.5, top - 0.5, right - left, bottom - top);
    pane.stroke(path, "rgb(0 0 0 / 60%)", 3.5);
    pane.stroke(path, color, 1.5);
    if (!label) continue;
    const { ink } = pane;
    const first = pane.toScreen({ row: top - 0.5, column: left - 0.5 });
    const last = pane.toScreen({ row: bottom - 0.5, column: right - 0.5 });
    const corner = [Math.min(first.x, last.x), Math.min(first.y, last.y) - 5];
    Object.assign(ink, { font: "12px sans-serif", fillStyle: color, strokeStyle: "#000" });
    Object.assign(ink, { lineWidth: 3, lineJoin: "round" });
    ink.strokeText(label, ...corner);
    ink.fillText(label, ...corner);
  }
}

export function drawCrosshair(pane) {
  const { ink, plane, scene } = pane;
  const { x, y } = pane.toScreen({
    row: scene.position[plane.rows],
    column: scene.position[plane.columns],
  });
  const reach = pane.width + pane.height + Math.abs(x) + Math.abs(y);
  ink.beginPath();
  for (const side of [-1, 1]) {
    ink.moveTo(x + side * CROSSHAIR_GAP, y);
    ink.lineTo(x + side * reach, y);
    ink.moveTo(x, y + side * CROSSHAIR_GAP);
    ink.lineTo(x, y + side * reach);
  }
  Object.assign(ink, { strokeStyle: CROSSHAIR, lineWidth: 1 });
  ink.stroke();
}
