// Keeps the slice of one plane up to date.
// Only one request is ever in flight: a request per input event would queue up on a slow link.

import { OUTDATED } from "./feed.js";

export class SliceStream {
  /** The slice on screen: its index along the other axes, and its tiles by layer name. */
  frame = null;
  #running = null;

  constructor(scene, plane) {
    this.scene = scene;
    this.plane = plane;
    this.grid = scene.geometry.key;
  }

  /** Resolves once the frame is the one that the scene now asks for. */
  refresh() {
    if (!this.#running && this.#missing()) this.#running = this.#catchUp();
    return this.#running;
  }

  async #catchUp() {
    try {
      for (let wanted = this.#missing(); wanted; wanted = this.#missing()) await this.#load(wanted);
    } catch (error) {
      if (error.status !== OUTDATED) this.scene.emit("failure", error);
    }
    this.#running = null;
  }

  #missing() {
    if (this.scene.streams.get(this.plane.normal) !== this) return null;
    const index = { ...this.scene.position };
    delete index[this.plane.rows];
    delete index[this.plane.columns];
    const place = JSON.stringify([this.plane.normal, index]);
    const held = this.frame?.place === place ? this.frame.tiles : new Map();
    const layers = this.scene
      .layersOn(this.plane)
      .filter(({ name, version }) => held.get(name)?.version !== version);
    return layers.length ? { index, place, held, layers } : null;
  }

  async #load({ index, place, held, layers }) {
    const names = layers.map(({ name }) => name);
    const answer = await this.scene.feed.ask("slice", { grid: this.grid, index, layers: names });
    const tiles = new Map(held);
    for (const { name, version } of layers) tiles.set(name, { ...answer[name], version });
    this.frame = { index, place, tiles };
    if (this.scene.streams.get(this.plane.normal) === this) this.scene.receive(this);
  }
}
