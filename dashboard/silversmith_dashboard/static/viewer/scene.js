// What a group of panes shows: the grid, the layers, the position, the window and the cameras.

import { clamp } from "./numbers.js";
import { SliceStream } from "./stream.js";
import { automaticWindow } from "./windows.js";

const NARROWEST_VIEW = 48;

export class Scene extends EventTarget {
  geometry = null;
  layers = [];
  position = {};
  window = null;
  smooth = true;
  cameras = {};
  streams = new Map();
  panes = [];

  constructor(feed) {
    super();
    this.feed = feed;
  }

  on(types, listener) {
    for (const type of types.split(" ")) {
      this.addEventListener(type, (event) => listener(event.detail));
    }
  }

  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** Start afresh on a grid, in its middle. */
  open(geometry) {
    this.geometry = geometry;
    this.window = null;
    this.cameras = {};
    this.panes = [];
    this.streams = new Map(geometry.planes.map((p) => [p.normal, new SliceStream(this, p)]));
    this.position = Object.fromEntries(
      Object.entries(geometry.sizes).map(([dim, size]) => [dim, dim === "t" ? 0 : size >> 1]),
    );
  }

  setPanes(panes) {
    this.panes = panes;
    return this.refresh();
  }

  setLayers(layers) {
    // New content is drawn when it arrives. Only a new look needs a redraw now.
    const looks = (all) => JSON.stringify(all.map((layer) => ({ ...layer, version: null })));
    const restyled = looks(layers) !== looks(this.layers);
    this.layers = layers;
    if (restyled) this.emit("layers");
    return this.refresh();
  }

  /** The layers that some pane of this plane shows. */
  layersOn(plane) {
    const panes = this.panes.filter((pane) => pane.plane === plane);
    return [...new Map(panes.flatMap((p) => p.layers).map((l) => [l.name, l])).values()];
  }

  refresh() {
    return Promise.all([...this.streams.values()].map((stream) => stream.refresh()));
  }

  receive(stream) {
    const image = stream.frame.tiles.get("image");
    if (!this.window && image?.values) this.setWindow(automaticWindow(image));
    for (const pane of this.panes) if (pane.plane === stream.plane) pane.draw();
    this.emit("frame", stream);
  }

  moveTo(index) {
    const moved = { ...this.position };
    for (const [dim, size] of Object.entries(this.geometry.sizes)) {
      if (dim in index) moved[dim] = clamp(Math.round(index[dim]), 0, size - 1);
    }
    if (Object.keys(moved).every((dim) => moved[dim] === this.position[dim])) return;
    this.position = moved;
    this.refresh();
    this.emit("position");
  }

  step(dim, count) {
    this.moveTo({ [dim]: this.position[dim] + count });
  }

  /** Zoom in on a box, {dim: [start, stop]}, so that it fills a share of each pane. */
  zoomTo(region, share = 0.5) {
    const { sizes, planes } = this.geometry;
    const span = (dim) => region[dim] ?? [0, sizes[dim]];
    const middle = (dim) => (span(dim)[0] + span(dim)[1] - 1) / 2;
    const room = (dim) =>
      sizes[dim] / Math.max((span(dim)[1] - span(dim)[0]) / share, NARROWEST_VIEW);
    const cameras = planes
      .map(({ normal, rows, columns }) => {
        const zoom = Math.min(room(rows), room(columns));
        return [normal, { zoom, row: middle(rows), column: middle(columns) }];
      })
      .filter(([, { zoom }]) => zoom > 1);
    this.setCameras(Object.fromEntries(cameras));
  }

  setWindow(window) {
    if (window === this.window) return;
    this.window = window;
    this.emit("window");
  }

  setSmooth(smooth) {
    this.smooth = smooth;
    this.emit("layers");
  }

  setCameras(cameras) {
    if (cameras === this.cameras) return;
    this.cameras = cameras;
    this.emit("camera");
  }
}
