// Click or drag through the regions of the watershed to add them, or to subtract them.

import { box, button, element, labelled, slider } from "../viewer/dom.js";
import { rounded } from "../viewer/numbers.js";
import { reverses } from "../viewer/pointer.js";
import { ERASE_COLOR, hoveredVoxel } from "./gestures.js";
import { MASK_FILL } from "./layers.js";
import { regionAt, regionMask } from "./regions.js";

const SLIDER_STEPS_A_NOTCH = 10;

export class RegionTool {
  #hovered = {};
  #steps = Promise.resolve();

  constructor(desk) {
    this.desk = desk;
    this.slider = slider("Depth", { className: "depth" }, (stop) => this.#goToStop(stop));
    this.readout = element("output");
    this.tint = button("Colour", "Colour the regions over the image (G)", () =>
      desk.choose({ tint: !desk.choices.tint }),
    );
    this.controls = box("group grow", labelled("Depth", this.slider), this.readout, this.tint);
    this.waiting = box("hint", "There are no regions yet. The manual tools work without them.");
    this.options = box("group grow", this.controls, this.waiting);
    desk.on("state", () => this.#takeTree());
    desk.on("state depth choice", () => this.#showDepth());
  }

  press(pane, voxel, event) {
    const { desk } = this;
    const { frame } = pane;
    const tile = frame.tiles.get("regions");
    if (!desk.state.tree || !tile?.values || !desk.structure) return null;
    const { depth } = desk.cut;
    const erase = reverses(event);
    const color = erase ? ERASE_COLOR : desk.structure.color;
    const points = new Map();
    let [last, mask] = [voxel, null];

    const collect = (to) => {
      // A fast drag must not skip the regions between two pointer events.
      const [down, across] = [to.row - last.row, to.column - last.column];
      const steps = Math.ceil(Math.hypot(down, across)) || 1;
      for (let step = 1; step <= steps; step++) {
        const share = step / steps;
        const at = { row: last.row + down * share, column: last.column + across * share };
        const region = regionAt(tile, depth, at);
        if (region === undefined || points.has(region)) continue;
        points.set(region, pane.indexOf(at));
        mask = null;
      }
      last = to;
    };
    const sketch = (target) => {
      if (target.frame.place !== frame.place || !points.size) return;
      mask ??= regionMask(tile, depth, points.keys());
      target.drawLayer(target.ink, mask, { kind: "mask", color, fill: MASK_FILL, line: 1.5 });
    };
    const cancel = () => desk.board.decorations.delete(sketch);

    collect(voxel);
    desk.board.decorations.add(sketch);
    return {
      move: collect,
      cancel,
      release: () => {
        if (!points.size) return cancel();
        const regions = { points: [...points.values()], depth, tree: tile.version };
        desk.edit({ tool: "region", ...regions, erase }, sketch);
      },
    };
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

  draw(pane) {
    const { board, cut, state } = this.desk;
    const tile = pane.frame.tiles.get("regions");
    const voxel = hoveredVoxel(board, pane);
    if (!state.tree || !tile?.values || !voxel || board.drag) return;
    const region = regionAt(tile, cut.depth, voxel);
    if (region === undefined) return;
    const held = this.#hovered;
    if (held.tile !== tile || held.depth !== cut.depth || held.region !== region) {
      const mask = regionMask(tile, cut.depth, [region]);
      this.#hovered = { tile, depth: cut.depth, region, mask };
    }
    const color = board.reversed ? ERASE_COLOR : "#ffee58";
    pane.drawLayer(pane.ink, this.#hovered.mask, { kind: "mask", color: "#000000", line: 3 });
    pane.drawLayer(pane.ink, this.#hovered.mask, { kind: "mask", color, line: 1.5 });
  }

  #goToStop(stop) {
    const { depths, counts } = this.desk.state.tree;
    this.desk.setCut({ depth: depths[stop], count: counts[stop] });
  }

  #takeTree() {
    const { tree } = this.desk.state;
    if (!tree || tree.version === this.version) return;
    this.version = tree.version;
    this.slider.max = tree.depths.length - 1;
    const kept = this.desk.choices.cutOf === tree.version;
    this.desk.choices.cutOf = tree.version;
    if (!kept) this.#goToStop(tree.start);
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
    this.readout.value = `${rounded(cut.depth)} · ${regions}`;
    this.tint.ariaPressed = choices.tint;
    this.tint.hidden = choices.regionsBeside;
  }
}
