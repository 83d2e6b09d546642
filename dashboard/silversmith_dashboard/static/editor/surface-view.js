// The 3D view: the structures' surfaces, which follow the edits, and the current slice among them.

import { box, element } from "../dom.js";
import { clamp } from "../viewer/numbers.js";
import { latest } from "./latest.js";
import { SurfaceRenderer } from "./surface-gl.js";

const DEGREES_A_PIXEL = 0.5;
const SLICE_MARGIN = 0.35;
const REST_MS = 150;
/** The patient faces the viewer, head up, turned a little so that an axial slice shows. */
const HOME = new DOMMatrix().rotate(22, 0, 0).rotate(0, -25, 0).rotate(-90, 0, 0);
const SIDES = {
  L: [1, 0, 0],
  R: [-1, 0, 0],
  P: [0, 1, 0],
  A: [0, -1, 0],
  S: [0, 0, 1],
  I: [0, 0, -1],
};

export class SurfaceView {
  /** By structure name: {version, shape, low, high}. */
  #meshes = new Map();
  #turn = HOME;
  #zoom = 1;
  #due = false;
  #rest = null;
  #renewed = false;

  constructor(desk) {
    this.desk = desk;
    this.canvas = element("canvas");
    this.note = box("note");
    const lettered = Object.keys(desk.setup.geometry.planes[0].letters).length > 0;
    this.letters = Object.keys(lettered ? SIDES : {}).map((side) => box("letter", side));
    const caption = box("caption", element("b", {}, "3D"));
    this.element = box("stage surface", this.canvas, caption, this.note, ...this.letters);
    this.follow = latest(
      () => this.#fetch(),
      (error) => desk.say(error.message),
    );
    desk.on("state choice position arranged", () => this.follow());
    desk.on("choice", () => this.#schedule());
    // Without a graphics card a redraw is slow, so it waits until scrolling pauses.
    desk.on("position window", () => {
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => this.#schedule(), REST_MS);
    });
    new ResizeObserver(() => this.#schedule()).observe(this.element);
    this.#attachPointer();
  }

  async #fetch() {
    const { desk } = this;
    await desk.slicesShown();
    if (!this.element.parentNode) return;
    const names = new Set(desk.state.structures.map(({ name }) => name));
    for (const name of this.#meshes.keys()) if (!names.has(name)) this.#drop(name);
    for (const { name, version: edited, empty } of desk.state.structures) {
      const version = `${edited} ${desk.phase.t}`;
      if (this.#meshes.get(name)?.version === version) continue;
      const mesh = empty
        ? null
        : await desk.feed.ask("surface", { structure: name, at: desk.phase });
      this.#drop(name);
      this.#meshes.set(name, { version, ...this.#upload(mesh) });
    }
  }

  #upload(mesh) {
    if (!mesh?.faces.length) return {};
    // The context is made late, as a page that never shows a surface should not pay for one.
    this.renderer ??= SurfaceRenderer.on(this.canvas);
    this.#renewed = true;
    return {
      shape: this.renderer?.upload(mesh.vertices, mesh.faces),
      low: mesh.low,
      high: mesh.high,
    };
  }

  #drop(name) {
    const shape = this.#meshes.get(name)?.shape;
    if (shape) this.renderer.release(shape);
    this.#meshes.delete(name);
    this.#schedule();
  }

  #schedule() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      if (this.element.clientWidth) this.#draw();
    });
  }

  #draw() {
    const { state, choices } = this.desk;
    const meshes = state.structures
      .map(({ name, color }) => ({ name, color, ...this.#meshes.get(name) }))
      .filter(({ name, shape }) => shape && !choices.hidden.includes(name));
    this.element.classList.toggle("empty", !meshes.length);
    this.element.dataset.triangles = meshes.reduce((sum, { shape }) => sum + shape.count / 3, 0);
    this.note.textContent =
      this.renderer === null
        ? "This browser has no WebGL2."
        : "The surface appears as you segment.";
    if (!meshes.length) return;

    const { clientWidth: width, clientHeight: height } = this.element;
    const size = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (`${size}` !== `${[this.canvas.width, this.canvas.height]}`) {
      [this.canvas.width, this.canvas.height] = size;
    }
    const bounds = boundsOf(meshes);
    const [low, high] = [0, 1].map((end) => this.#place((dim) => bounds[dim][end]));
    const radius = Math.hypot(...low.map((from, axis) => high[axis] - from)) / 2;
    const view = this.#turn.translate(...low.map((from, axis) => -(from + high[axis]) / 2));
    const scale = (this.#zoom * Math.min(width, height)) / radius;
    const lens = [scale / width, scale / height, -1 / (50 * radius)];
    this.renderer.draw({ view, lens, meshes, slice: this.#slice(bounds) });
    this.#placeLetters(width, height);
    if (this.#renewed) this.element.dispatchEvent(new Event("meshed"));
    this.#renewed = false;
  }

  /** The position in the patient, from the first voxel, of the index that `indexAlong` gives. */
  #place(indexAlong) {
    const steps = Object.entries(this.desk.setup.steps);
    return [0, 1, 2].map((k) =>
      steps.reduce((sum, [dim, step]) => sum + indexAlong(dim) * step[k], 0),
    );
  }

  /** The part of the current slice that lies around the surfaces. */
  #slice(bounds) {
    const pane = this.desk.board.current;
    const tile = pane?.frame?.tiles.get("image");
    if (!tile?.canvas) return null;
    const { rows, columns } = pane.plane;
    const span = (dim, size) => {
      const [low, high] = bounds[dim];
      const margin = SLICE_MARGIN * (high - low);
      return [low - margin, high + margin].map((edge) => clamp(edge, -0.5, size - 0.5));
    };
    const corners = span(rows, tile.rows).flatMap((row) =>
      span(columns, tile.columns).map((column) => ({
        ...pane.frame.index,
        [rows]: row,
        [columns]: column,
      })),
    );
    const texel = (at) => [(at[columns] + 0.5) / tile.columns, (at[rows] + 0.5) / tile.rows, 0];
    return {
      corners: Float32Array.from(corners.flatMap((corner) => this.#place((dim) => corner[dim]))),
      texels: Float32Array.from(corners.flatMap(texel)),
      pixels: tile.canvas,
    };
  }

  #placeLetters(width, height) {
    const reach = Math.min(width, height) / 2 - 12;
    for (const letter of this.letters) {
      const { x, y, z } = this.#turn.transformPoint(new DOMPoint(...SIDES[letter.textContent]));
      const length = Math.hypot(x, y);
      letter.hidden = Math.abs(z) > 0.7;
      letter.style.left = `${width / 2 + (reach * x) / length}px`;
      letter.style.top = `${height / 2 - (reach * y) / length}px`;
    }
  }

  #attachPointer() {
    const { element: stage } = this;
    const look = (turn, zoom) => {
      [this.#turn, this.#zoom] = [turn, clamp(zoom, 0.2, 20)];
      this.#schedule();
    };
    stage.onpointerdown = (event) => stage.setPointerCapture(event.pointerId);
    stage.onpointermove = ({ pointerId, movementX, movementY }) => {
      if (!stage.hasPointerCapture(pointerId)) return;
      const turn = new DOMMatrix().rotate(
        movementY * DEGREES_A_PIXEL,
        movementX * DEGREES_A_PIXEL,
        0,
      );
      look(turn.multiply(this.#turn), this.#zoom);
    };
    stage.ondblclick = () => look(HOME, 1);
    const zoom = (event) => {
      event.preventDefault();
      look(this.#turn, this.#zoom * Math.exp(clamp(-event.deltaY / 100, -0.15, 0.15)));
    };
    stage.addEventListener("wheel", zoom, { passive: false });
  }
}

/** The lowest and highest index that the meshes reach, by dim. */
function boundsOf(meshes) {
  const ends = (dim) => [
    Math.min(...meshes.map(({ low }) => low[dim])),
    Math.max(...meshes.map(({ high }) => high[dim])),
  ];
  return Object.fromEntries(Object.keys(meshes[0].low).map((dim) => [dim, ends(dim)]));
}
