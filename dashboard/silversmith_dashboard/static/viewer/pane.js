// One view of one plane: a canvas for the slice, and one above it for whatever follows the pointer.

import { box, element, slider } from "../dom.js";
import { clamp, rounded } from "./numbers.js";
import { BITMAPS, offsetIn, tileOutline } from "./tiles.js";

const MARGIN = 0.98;
const ZOOM_RANGE = [0.25, 200];

export class SlicePane extends HTMLElement {
  /** Where the pointer is, in CSS pixels, while it is over the slice. */
  pointer = null;
  #due = new Set();
  #ink = element("canvas").getContext("2d");
  #inked = false;

  /**
   * `choose` picks and styles this pane's layers from the scene's.
   * `decorate(pane)` draws above the slice, on `pane.ink`.
   */
  constructor(scene, plane, { title = plane.name, choose, decorate }) {
    super();
    Object.assign(this, { scene, plane, choose, decorate });
    this.dataset.plane = plane.normal;
    this.paper = element("canvas").getContext("2d", { alpha: false });
    this.counter = element("span");
    this.readout = box("readout");
    const letters = Object.entries(plane.letters).map(([side, text]) =>
      box(`letter ${side}`, text),
    );
    const caption = box("caption", element("b", {}, title), this.counter);
    this.stage = box(
      "stage",
      this.paper.canvas,
      this.#ink.canvas,
      caption,
      this.readout,
      ...letters,
    );
    this.append(this.stage);
    if (this.depth > 1) {
      const slide = (index) => scene.moveTo({ [plane.normal]: index });
      this.slider = this.appendChild(slider(`${title} slice`, { max: this.depth - 1 }, slide));
    }
    this.resizes = new ResizeObserver(() => this.#resize());
  }

  connectedCallback() {
    this.resizes.observe(this.stage);
  }

  disconnectedCallback() {
    this.resizes.disconnect();
  }

  /** The upper canvas. Until someone asks for it, it is hidden and costs nothing. */
  get ink() {
    if (!this.#inked) {
      this.#inked = true;
      this.#ink.reset();
      this.#ink.scale(devicePixelRatio, devicePixelRatio);
    }
    return this.#ink;
  }

  get depth() {
    return this.scene.geometry.sizes[this.plane.normal] ?? 1;
  }

  get layers() {
    return this.choose(this.scene.layers);
  }

  get frame() {
    return this.scene.streams.get(this.plane.normal)?.frame;
  }

  /** The zoom, and the voxel in the middle of the pane. */
  get camera() {
    const { sizes } = this.scene.geometry;
    const [row, column] = [this.plane.rows, this.plane.columns].map((d) => (sizes[d] - 1) / 2);
    return this.scene.cameras[this.plane.normal] ?? { zoom: 1, row, column };
  }

  set camera(camera) {
    this.scene.setCameras({ ...this.scene.cameras, [this.plane.normal]: camera });
  }

  /** CSS pixels per millimetre. */
  get scale() {
    const [width, height] = this.plane.extent;
    return MARGIN * this.camera.zoom * Math.min(this.width / width, this.height / height);
  }

  /** The transform from (column, row) to CSS pixels. */
  get matrix() {
    const { row, column } = this.camera;
    return new DOMMatrix()
      .translate(this.width / 2, this.height / 2)
      .scale(this.scale)
      .multiply(new DOMMatrix([...this.plane.toScreen, 0, 0]))
      .translate(-column, -row);
  }

  toScreen({ row, column }) {
    return this.matrix.transformPoint({ x: column, y: row });
  }

  toVoxel({ x, y }) {
    const point = this.matrix.inverse().transformPoint({ x, y });
    return { row: point.y, column: point.x };
  }

  covers({ row, column }) {
    const { sizes } = this.scene.geometry;
    const within = (index, dim) => index >= -0.5 && index < sizes[dim] - 0.5;
    return within(row, this.plane.rows) && within(column, this.plane.columns);
  }

  /** The index along every axis of a point in the slice on screen. */
  indexOf({ row, column }) {
    const { rows, columns } = this.plane;
    return { ...this.frame.index, [rows]: Math.round(row), [columns]: Math.round(column) };
  }

  /** Move the slice so that a voxel lies under a point of the screen. */
  pin(voxel, point, zoom = this.camera.zoom) {
    this.camera = { ...this.camera, zoom: clamp(zoom, ...ZOOM_RANGE) };
    const [{ row, column }, now] = [this.camera, this.toVoxel(point)];
    const centre = { row: row + voxel.row - now.row, column: column + voxel.column - now.column };
    this.camera = { ...this.camera, ...centre };
  }

  zoomBy(factor) {
    const point = this.pointer ?? { x: this.width / 2, y: this.height / 2 };
    this.pin(this.toVoxel(point), point, this.camera.zoom * factor);
  }

  /** Run "draw" or "drawInk" once, before the next frame. */
  schedule(job) {
    if (!this.#due.size) {
      requestAnimationFrame(() => {
        const all = this.#due.has("draw");
        this.#due.clear();
        if (all) this.draw();
        else this.drawInk();
      });
    }
    this.#due.add(job);
  }

  draw() {
    if (!this.frame || !this.width || !this.isConnected) return;
    this.paper.resetTransform();
    this.paper.fillRect(0, 0, this.paper.canvas.width, this.paper.canvas.height);
    for (const layer of this.layers) {
      const tile = this.frame.tiles.get(layer.name);
      if (tile?.values?.length) this.drawLayer(this.paper, tile, layer);
    }
    const slice = this.frame.index[this.plane.normal];
    this.counter.textContent = this.depth > 1 ? `${slice + 1} / ${this.depth}` : "";
    this.dataset.index = JSON.stringify(this.frame.index);
    this.drawInk();
    this.dispatchEvent(new Event("drawn", { bubbles: true, composed: true }));
  }

  drawInk() {
    if (!this.frame || !this.width || !this.isConnected) return;
    this.#inked = false;
    this.decorate(this);
    this.#ink.canvas.hidden = !this.#inked;
    if (this.slider) this.slider.value = this.scene.position[this.plane.normal];
    this.readout.textContent = this.pointer ? this.#describe(this.toVoxel(this.pointer)) : "";
    this.dispatchEvent(new Event("inked", { bubbles: true, composed: true }));
  }

  /** Draw a tile with a layer's `fill` (an opacity) and `line` (a width in CSS pixels). */
  drawLayer(context, tile, layer) {
    context.save();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    if (layer.fill) {
      const { a, b, c, d, e, f } = this.matrix;
      context.save();
      context.transform(a, b, c, d, e, f);
      context.globalAlpha = layer.fill;
      context.imageSmoothingEnabled = layer.kind === "image" && this.scene.smooth;
      // Shrinking by more than half would otherwise skip pixels.
      if (Math.hypot(a, b) < 0.5) context.imageSmoothingQuality = "medium";
      const picture = (layer.bitmap ?? BITMAPS[layer.kind])(tile, layer, this.scene);
      context.drawImage(picture, tile.left - 0.5, tile.top - 0.5);
      context.restore();
    }
    if (layer.line) this.stroke(tileOutline(tile, layer.kind), layer.color, layer.line, context);
    context.restore();
  }

  /** Stroke a path given in (column, row), with a width that does not grow with the zoom. */
  stroke(path, color, width, context = this.ink) {
    const onScreen = new Path2D();
    onScreen.addPath(path, this.matrix);
    Object.assign(context, { strokeStyle: color, lineWidth: width, lineCap: "square" });
    context.stroke(onScreen);
  }

  #describe(voxel) {
    if (!this.covers(voxel)) return "";
    const index = this.indexOf(voxel);
    const parts = [
      ["x", "y", "z"].flatMap((d) => (d in index ? `${d} ${index[d]}` : [])).join(" "),
    ];
    for (const { name, kind, label } of this.layers) {
      const tile = this.frame.tiles.get(name);
      const offset = tile?.values ? offsetIn(tile, voxel) : -1;
      if (offset < 0) continue;
      const values = [
        ...tile.values.subarray(offset * tile.channels, (offset + 1) * tile.channels),
      ];
      if (kind === "image") parts.push(`value ${values.map(rounded).join(", ")}`);
      else if (label && kind === "mask" && values[0]) parts.push(label);
      else if (label && values[0]) parts.push(`${label} ${rounded(values[0])}`);
    }
    return parts.join("  ·  ");
  }

  #resize() {
    const { width, height } = this.stage.getBoundingClientRect();
    Object.assign(this, { width: height && width, height });
    for (const { canvas } of [this.paper, this.#ink]) {
      canvas.width = Math.round(width * devicePixelRatio);
      canvas.height = Math.round(height * devicePixelRatio);
    }
    this.draw();
  }
}

customElements.define("slice-pane", SlicePane);
