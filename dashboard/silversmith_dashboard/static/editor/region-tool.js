// Click or drag through the regions of the watershed to add them, or to subtract them.

import { box, button, element, labelled, menu, slider } from "../dom.js";
import { polyline } from "../viewer/outline-tool.js";
import { GRAB_PIXELS, reverses } from "../viewer/pointer.js";
import { ERASE_COLOR, hoveredVoxel, showsImage } from "./gestures.js";
import { MASK_FILL } from "./layers.js";
import { RegionPicker } from "./region-picker.js";
import { regionAt, regionMask } from "./regions.js";

const HOVER_FILL = 0.15;
const SLIDER_STEPS_A_NOTCH = 10;

export class RegionTool {
  #hovered = {};
  #steps = Promise.resolve();

  constructor(desk) {
    this.desk = desk;
    this.slider = slider("Depth", { className: "depth" }, (stop) => this.#goToStop(stop));
    // The depth is chosen by the look of the regions, so they show while it is.
    this.slider.onpointerenter = () => desk.choose({ sliding: true });
    this.slider.onpointerleave = () => desk.choose({ sliding: false });
    this.readout = element("output");
    this.tint = button("Colour", "Colour the regions over the image (G)", () =>
      desk.choose({ tint: !desk.choices.tint }),
    );
    this.lasso = button("Lasso", "A drag takes the regions that lie mostly inside it (Q)", () =>
      desk.choose({ lasso: !desk.choices.lasso }),
    );
    const { sizes } = desk.setup.geometry;
    const extents = [
      ["all", sizes.t > 1 ? "All slices and times" : "All slices"],
      sizes.t > 1 && sizes.z > 1 && ["phase", "This time only"],
      (sizes.t > 1 || sizes.z > 1) && ["slice", "This slice only"],
    ].filter(Boolean);
    this.extent = menu("How far a region is taken", extents, (extent) => {
      desk.choose({ extent });
      desk.board.element.focus({ preventScroll: true });
    });
    const choices = [extents.length > 1 && this.extent, this.lasso, this.tint];
    this.controls = box("group grow", labelled("Depth", this.slider), this.readout, ...choices);
    this.waiting = box("hint", "No regions yet. The manual tools work without them.");
    this.options = box("group grow", this.controls, this.waiting);
    desk.on("state", () => this.#takeTree());
    desk.on("state depth choice", () => this.#showDepth());
  }

  press(pane, voxel, event) {
    const { desk } = this;
    const { frame } = pane;
    const tile = frame.tiles.get("regions");
    if (!tile) desk.say("The regions are not here yet. Click again once they show.");
    if (!desk.state.tree || !tile?.values || !desk.structure) return null;
    const { depth } = desk.cut;
    const erase = reverses(event);
    const color = erase ? ERASE_COLOR : desk.structure.color;
    const { lasso, extent } = desk.choices;
    const at = { slice: frame.index, phase: desk.phase }[extent];
    const [picker, path, start] = [new RegionPicker(tile, depth), [voxel], pane.pointer];
    let circling = false;

    const sketch = (target) => {
      if (target.frame.place !== frame.place) return;
      if (circling) target.stroke(polyline([...path, voxel]), color, 1.5);
      if (!picker.picked.size) return;
      const look = { kind: "mask", color, fill: MASK_FILL, line: 1.5 };
      target.drawLayer(target.ink, picker.mask, look);
    };
    const cancel = () => desk.board.decorations.delete(sketch);
    const move = (to) => {
      const { x, y } = pane.pointer;
      if (lasso) circling ||= Math.hypot(x - start.x, y - start.y) > GRAB_PIXELS;
      else picker.along(path.at(-1), to);
      path.push(to);
    };
    const release = () => {
      if (circling) picker.within(path);
      else picker.along(voxel, voxel);
      circling = false;
      if (!picker.picked.size) return cancel();
      const points = [...picker.picked.values()].map((each) => pane.indexOf(each));
      desk.edit({ tool: "region", points, depth, tree: tile.version, at, erase }, sketch);
      // The other planes then show how far the region reaches.
      if (desk.board.crosshair) desk.scene.moveTo(points[0]);
    };

    move(voxel);
    desk.board.decorations.add(sketch);
    return { move, release, cancel };
  }

  /** Step to the parent or the child of the region under the pointer, or else along the slider. */
  wheel(pane, steps) {
    const { desk } = this;
    const tile = pane.frame?.tiles.get("regions");
    if (!desk.state.tree) return;
    const voxel = pane.pointer && pane.toVoxel(pane.pointer);
    if (!voxel || !tile?.values || regionAt(tile, desk.cut.depth, voxel) === undefined) {
      this.slider.stepUp(steps * SLIDER_STEPS_A_NOTCH);
      return this.#goToStop(this.slider.valueAsNumber);
    }
    const request = { point: pane.indexOf(voxel), coarser: steps > 0 };
    this.#steps = this.#steps
      .then(() => desk.feed.ask("step", { ...request, depth: desk.cut.depth }))
      .then((cut) => desk.setCut(cut))
      .catch((error) => desk.say(error.message));
  }

  leave() {
    this.desk.choose({ sliding: false });
  }

  draw(pane) {
    const { board, cut, state } = this.desk;
    const tile = pane.frame.tiles.get("regions");
    const voxel = hoveredVoxel(board, pane);
    if (!state.tree || !tile?.values || !voxel || board.drag || !showsImage(pane)) return;
    const region = regionAt(tile, cut.depth, voxel);
    if (region === undefined) return;
    const held = this.#hovered;
    if (held.tile !== tile || held.depth !== cut.depth || held.region !== region) {
      const mask = regionMask(tile, cut.depth, [region]);
      this.#hovered = { tile, depth: cut.depth, region, mask };
    }
    const color = board.reversed ? ERASE_COLOR : "#ffee58";
    pane.drawLayer(pane.ink, this.#hovered.mask, { kind: "mask", color: "#000000", line: 3 });
    pane.drawLayer(pane.ink, this.#hovered.mask, {
      kind: "mask",
      color,
      fill: HOVER_FILL,
      line: 1.5,
    });
  }

  #goToStop(stop) {
    const { depths, counts } = this.desk.state.tree;
    this.desk.setCut({ depth: depths[stop], count: counts[stop] });
  }

  #takeTree() {
    const { tree } = this.desk.state;
    if (!tree || tree.version === this.version) return;
    // New regions open at the same place on the slider as the ones before them.
    const share = this.version && this.slider.valueAsNumber / this.slider.max;
    this.version = tree.version;
    this.slider.max = tree.depths.length - 1;
    const kept = this.desk.choices.cutOf === tree.version;
    this.desk.choices.cutOf = tree.version;
    if (!kept) this.#goToStop(share ? Math.round(share * this.slider.max) : tree.start);
  }

  #showDepth() {
    const { state, cut, choices } = this.desk;
    this.controls.hidden = !state.tree;
    this.waiting.hidden = Boolean(state.tree);
    if (!state.tree) return;
    // Several stops may share a depth; the thumb must not jump between them under the hand.
    if (state.tree.depths[this.slider.valueAsNumber] !== cut.depth) {
      this.slider.value = state.tree.depths.findLastIndex((depth) => depth <= cut.depth);
    }
    const regions = `${cut.count.toLocaleString("en")} region${cut.count === 1 ? "" : "s"}`;
    this.readout.value = `${Number(cut.depth.toPrecision(3))} · ${regions}`;
    this.extent.value = choices.extent;
    this.lasso.ariaPressed = choices.lasso;
    this.tint.ariaPressed = choices.tint;
    this.tint.hidden = choices.regionsBeside;
  }
}
