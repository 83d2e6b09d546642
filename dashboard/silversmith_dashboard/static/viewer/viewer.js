// The slice viewer: binds a scene and its panes to the Panel model.

import { Board } from "./board.js";
import { displayControls } from "./display-controls.js";
import { box, menu } from "../dom.js";
import { Feed, MessageFeed } from "./feed.js";
import { Legend } from "./legend.js";
import { link } from "./links.js";
import { OutlineTool, asPairs } from "./outline-tool.js";
import { Scene } from "./scene.js";
import { SquareTool } from "./square-tool.js";

const ALL_PLANES = "all";
const REPORT_AFTER_MS = 80;

export function render({ model }) {
  const scene = new Scene(model.feed ? new Feed(model.feed) : new MessageFeed(model));
  const board = new Board(scene);
  const legend = new Legend(scene);
  const planes = box("group");
  const toolbar = box("toolbar", planes, displayControls(scene, board));
  const placeholder = box("placeholder");
  const root = box("slice-viewer", toolbar, board.element, legend.element, placeholder);
  board.listen(root);
  // Jupyter would take digits for its own shortcuts, and open its menu on a right drag.
  toolbar.onkeydown = root.oncontextmenu = (event) => event.stopPropagation();

  let layout = null;
  const arrange = (choice) => {
    const shown = scene.geometry.planes.filter((p) => [ALL_PLANES, p.normal].includes(choice));
    if (choice === layout || !shown.length) return;
    layout = choice;
    if (planes.firstChild) planes.firstChild.value = choice;
    board.arrange(shown.map((plane) => ({ plane })));
    scene.emit("layout");
  };

  const zoom = () => model.focus && scene.geometry && scene.zoomTo(model.focus.region);

  const open = (geometry) => {
    scene.open(geometry);
    scene.layers = [];
    const choices = [
      ...geometry.planes.map((p) => [p.normal, p.name]),
      [ALL_PLANES, "Three planes"],
    ];
    planes.replaceChildren(
      ...(geometry.planes.length > 1 ? [menu("Plane", choices, arrange)] : []),
    );
    scene.moveTo(model.position);
    layout = geometry.planes[0].normal;
    board.arrange([{ plane: geometry.planes[0] }]);
    scene.emit("opened");
    zoom();
  };

  const show = () => {
    const { geometry, layers } = model.content;
    root.classList.toggle("empty", !geometry);
    placeholder.textContent = model.placeholder;
    if (!geometry) return board.arrange([]);
    if (geometry.key !== scene.geometry?.key) open(geometry);
    legend.show(layers);
  };

  const tools = {
    square: () => new SquareTool(model.square_sides, (square) => model.send_msg(square)),
    polygon: () =>
      new OutlineTool({
        done: ({ frame, points }) =>
          model.send_msg({ index: frame.index, vertices: asPairs(points) }),
      }),
  };
  const chooseTool = () => board.setTool(tools[model.tool]?.() ?? null);

  // The server hears of the position once it rests, or before a click that may depend on it.
  let timer = null;
  const report = () => {
    if (timer !== null) model.position = scene.position;
    clearTimeout(timer);
    timer = null;
  };
  scene.on("position", () => {
    clearTimeout(timer);
    timer = setTimeout(report, REPORT_AFTER_MS);
  });
  addEventListener("pointerdown", report, true);
  model.on("remove", () => removeEventListener("pointerdown", report, true));
  model.on("position", () => scene.geometry && scene.moveTo(model.position));
  model.on(["content", "placeholder"], show);
  model.on(["tool", "square_sides"], chooseTool);
  model.on("focus", zoom);
  model.on("marks", () => board.setMarks(model.marks));
  model.on("remove", link({ scene, group: () => model.group, layout: () => layout, arrange }));

  show();
  chooseTool();
  board.setMarks(model.marks);
  return root;
}
