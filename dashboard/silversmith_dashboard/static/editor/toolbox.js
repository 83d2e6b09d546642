// The rail of tools, and the bar with the chosen tool's options.

import { box, button, element, icon } from "../dom.js";
import { BrushTip, BrushTool } from "./brush-tool.js";
import { contourTool } from "./contour-tool.js";
import { CropTool } from "./crop-tool.js";
import { ICONS } from "./icons.js";
import { LevelSetTool } from "./level-set-tool.js";
import { RegionTool } from "./region-tool.js";

const NAVIGATION =
  "Wheel: slice. Ctrl+wheel: zoom. Space+drag: pan. Right-drag: window. ?: all shortcuts.";

/** `needs` is the server's name for the tool, by which it is allowed or not. */
function catalogue(desk, crop) {
  const tip = new BrushTip(desk);
  return [
    {
      id: "regions",
      name: "Regions",
      key: "w",
      needs: "region",
      hint: "A click adds a region and a drag several. Ctrl subtracts. Shift+wheel: parent or child.",
      make: () => new RegionTool(desk),
    },
    {
      id: "brush",
      name: "Brush",
      key: "b",
      needs: "brush",
      hint: "Drag to paint, with Ctrl to erase. Shift+wheel: size.",
      make: () => new BrushTool(desk, tip, { erases: false }),
    },
    {
      id: "eraser",
      name: "Eraser",
      key: "e",
      needs: "brush",
      hint: "Drag to erase, with Ctrl to paint. Shift+wheel: size.",
      make: () => new BrushTool(desk, tip, { erases: true }),
    },
    {
      id: "polygon",
      name: "Polygon",
      key: "p",
      needs: "polygon",
      hint: "Click corners and drag them into place. Enter or a double click closes. Start with Ctrl to cut out.",
      make: () => contourTool(desk, { freehand: false }),
    },
    {
      id: "freehand",
      name: "Freehand",
      key: "f",
      needs: "polygon",
      hint: "Draw round the structure in one drag. Start with Ctrl to cut out.",
      make: () => contourTool(desk, { freehand: true }),
    },
    {
      id: "levelSet",
      name: "Level set",
      key: "l",
      needs: "level_set",
      hint: "Click seeds inside the structure, adjust the preview, then accept it.",
      make: () => new LevelSetTool(desk),
    },
    {
      id: "crop",
      name: "Crop",
      key: "c",
      needs: "crop",
      hint: "Drag a box round the structure. Its edges can be dragged in any plane.",
      make: () => new CropTool(desk, crop),
    },
    {
      id: "move",
      name: "Move",
      key: "v",
      hint: "Drag to pan, click to set the crosshair. Right-drag sets the window with any tool.",
      make: () => ({}),
    },
  ];
}

export class Toolbox {
  options = box("options");
  hint = box("hint");

  constructor(desk, crop) {
    this.desk = desk;
    this.entries = catalogue(desk, crop).filter(({ needs }) => !needs || desk.allows(needs));
    for (const entry of this.entries) {
      const { id, name, key } = entry;
      entry.tool = entry.make();
      entry.button = button(name, `${name} (${key.toUpperCase()})`, () => this.pick(id));
      entry.button.replaceChildren(icon(ICONS[id]), element("span", {}, name));
    }
    this.rail = box("rail", ...this.entries.map((entry) => entry.button));
  }

  pick(id) {
    const chosen = this.entries.find((entry) => entry.id === id) ?? this.entries[0];
    for (const entry of this.entries) entry.button.ariaPressed = entry === chosen;
    this.options.replaceChildren(chosen.tool.options ?? box("hint", chosen.hint));
    this.hint.textContent = chosen.tool.options ? chosen.hint : NAVIGATION;
    this.desk.board.setTool(chosen.tool);
    this.desk.board.element.focus({ preventScroll: true });
    this.desk.choose({ tool: chosen.id });
  }
}
