// Gathers the regions that one gesture means, in one slice and at one depth.

import { regionAt, regionMask, regionSizes } from "./regions.js";

export class RegionPicker {
  /** For each region picked, a voxel in it. */
  picked = new Map();
  #mask = null;

  constructor(tile, depth) {
    Object.assign(this, { tile, depth });
  }

  get mask() {
    return (this.#mask ??= regionMask(this.tile, this.depth, this.picked.keys()));
  }

  /** Pick every region on a line, since a fast drag skips much between two pointer events. */
  along(from, to) {
    const [down, across] = [to.row - from.row, to.column - from.column];
    const steps = Math.ceil(Math.hypot(down, across)) || 1;
    for (let step = 1; step <= steps; step++) {
      const share = step / steps;
      this.#pick({ row: from.row + down * share, column: from.column + across * share });
    }
  }

  /** Pick the regions of which a closed path surrounds more than half. */
  within(path) {
    const sizes = regionSizes(this.tile, this.depth);
    const inside = new Uint32Array(sizes.length);
    for (const voxel of enclosed(path)) {
      const region = regionAt(this.tile, this.depth, voxel);
      if (region !== undefined && 2 * ++inside[region] > sizes[region]) this.#pick(voxel);
    }
  }

  #pick(voxel) {
    const region = regionAt(this.tile, this.depth, voxel);
    if (region === undefined || this.picked.has(region)) return;
    this.picked.set(region, voxel);
    this.#mask = null;
  }
}

/** The voxels whose centres a closed path surrounds. */
function* enclosed(path) {
  const crossings = new Map();
  path.forEach((to, i) => {
    const from = path.at(i - 1);
    const slope = (to.column - from.column) / (to.row - from.row);
    for (let row = Math.ceil(Math.min(from.row, to.row)); row < Math.max(from.row, to.row); row++) {
      crossings.set(row, [...(crossings.get(row) ?? []), from.column + slope * (row - from.row)]);
    }
  });
  for (const [row, columns] of crossings) {
    columns.sort((a, b) => a - b);
    for (let i = 0; i < columns.length; i += 2) {
      for (let column = Math.ceil(columns[i]); column < columns[i + 1]; column++) {
        yield { row, column };
      }
    }
  }
}
