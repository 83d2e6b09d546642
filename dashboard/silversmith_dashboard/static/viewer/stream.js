// Keeps the slice of one plane up to date.
//
// It waits for each answer before it asks for the newest slice: a request per input event would
// queue up on a slow link. While someone steps through the slices, it also asks for the next one.

import { OUTDATED, RETRY_MS, UNREACHED } from "./feed.js";

const SLICES_KEPT = 3;

export class SliceStream {
  /** The slice on screen: its index along the other axes, and its tiles by layer name. */
  frame = null;
  #running = null;
  #lookingAhead = false;
  /** For the latest places, a promise of their tiles. */
  #kept = new Map();

  constructor(scene, plane) {
    this.scene = scene;
    this.plane = plane;
    this.grid = scene.geometry.key;
  }

  /** Resolves once the frame is the one that the scene now asks for. */
  refresh() {
    if (!this.#running && this.#isBehind()) this.#running = this.#catchUp();
    return this.#running;
  }

  /** Take a layer's tile that came unasked, if its slice is among those kept. */
  offer(tile) {
    const place = this.#placeOf(tile.index);
    const tiles = this.#kept.get(place)?.then((kept) => new Map(kept).set(tile.name, tile));
    if (tiles) this.#kept.set(place, tiles);
  }

  get #isOpen() {
    return this.scene.streams.get(this.plane.normal) === this;
  }

  get #wanted() {
    const index = { ...this.scene.position };
    delete index[this.plane.rows];
    delete index[this.plane.columns];
    return index;
  }

  #placeOf(index) {
    return JSON.stringify([this.plane.normal, index]);
  }

  #lacking(tiles) {
    const layers = this.scene.layersOn(this.plane);
    return layers.filter(({ name, version }) => tiles?.get(name)?.version !== version);
  }

  #isBehind() {
    const isThere = this.frame?.place === this.#placeOf(this.#wanted);
    return this.#isOpen && this.#lacking(isThere ? this.frame.tiles : null).length > 0;
  }

  async #catchUp() {
    try {
      while (this.#isBehind()) {
        const [index, before] = [this.#wanted, this.frame?.index];
        this.frame = { index, place: this.#placeOf(index), tiles: await this.#tilesAt(index) };
        if (!this.#isOpen) break;
        this.scene.receive(this);
        if (before && !this.#isBehind()) this.#lookAhead(before, index);
      }
    } catch (error) {
      if (error.status !== OUTDATED) this.scene.emit("failure", error);
      const isSeen = this.scene.panes.some((pane) => pane.isConnected);
      if (isSeen && UNREACHED.includes(error.status)) setTimeout(() => this.refresh(), RETRY_MS);
    }
    this.#running = null;
  }

  #tilesAt(index) {
    const place = this.#placeOf(index);
    const tiles = this.#complete(index, this.#kept.get(place));
    this.#kept.delete(place);
    this.#kept.set(
      place,
      tiles.catch(() => null),
    );
    if (this.#kept.size > SLICES_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    return tiles;
  }

  async #complete(index, kept) {
    const tiles = new Map(await kept);
    const layers = this.#lacking(tiles);
    if (!layers.length) return tiles;
    const names = layers.map(({ name }) => name);
    const answer = await this.scene.feed.ask("slice", { grid: this.grid, index, layers: names });
    for (const { name, version } of layers) tiles.set(name, { ...answer[name], version });
    return tiles;
  }

  async #lookAhead(before, index) {
    const moved = Object.keys(index).filter((dim) => index[dim] !== before[dim]);
    const [dim] = moved;
    if (this.#lookingAhead || moved.length !== 1 || Math.abs(index[dim] - before[dim]) > 1) return;
    const next = 2 * index[dim] - before[dim];
    if (next < 0 || next >= this.scene.geometry.sizes[dim]) return;
    this.#lookingAhead = true;
    // A failure is reported when that slice is asked for in earnest.
    await this.#tilesAt({ ...index, [dim]: next }).catch(() => {});
    this.#lookingAhead = false;
  }
}
