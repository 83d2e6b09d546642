// Cuts a slice's part of the merge tree at any depth, without asking the server.
//
// A regions tile's values index its tables `ids`, `parent` and `saliency`. Parents come first.

import { labelColor } from "../viewer/colors.js";
import { bitmap, offsetIn } from "../viewer/tiles.js";

/** For each entry of the tables, the entry that stands for its region at this depth. */
function rootsAt(tile, depth) {
  if (tile.rootsDepth !== depth) {
    const { parent, saliency } = tile;
    const roots = (tile.roots ??= new Uint32Array(parent.length));
    for (let i = 0; i < roots.length; i++) {
      roots[i] = saliency[i] <= depth && parent[i] < i ? roots[parent[i]] : i;
    }
    tile.rootsDepth = depth;
  }
  return tile.roots;
}

/** For each entry of the tables, the first and the last row of the slice that it has. */
function rowsOf(tile) {
  if (!tile.rowsOf) {
    const { values, rows, columns, parent } = tile;
    const [first, last] = [new Int32Array(parent.length).fill(rows), new Int32Array(parent.length)];
    for (let row = 0, i = 0; row < rows; row++) {
      for (const stop = i + columns; i < stop; i++) {
        if (first[values[i]] > row) first[values[i]] = row;
        last[values[i]] = row;
      }
    }
    tile.rowsOf = { first, last };
  }
  return tile.rowsOf;
}

export function regionBitmap(tile, { depth }) {
  const { values, ids } = tile;
  return bitmap(tile, depth, (words) => {
    const roots = rootsAt(tile, depth);
    const colors = (tile.colors ??= new Uint32Array(roots.length));
    for (let i = 0; i < roots.length; i++) colors[i] = labelColor(ids[roots[i]]);
    for (let i = 0; i < words.length; i++) words[i] = colors[values[i]];
  });
}

/** The region under a voxel, or undefined outside the region of interest. */
export function regionAt(tile, depth, voxel) {
  return rootsAt(tile, depth)[tile.values[offsetIn(tile, voxel)]];
}

/** By region, its number of voxels in the slice. */
export function regionSizes(tile, depth) {
  const roots = rootsAt(tile, depth);
  const sizes = new Uint32Array(roots.length);
  for (const basin of tile.values) sizes[roots[basin]]++;
  return sizes;
}

/** A mask tile of some regions, cropped to their rows. */
export function regionMask(tile, depth, regions) {
  const { values, columns } = tile;
  const [roots, { first, last }] = [rootsAt(tile, depth), rowsOf(tile)];
  const chosen = new Uint8Array(roots.length);
  for (const region of regions) chosen[region] = 1;
  let [top, bottom] = [tile.rows, 0];
  for (let i = 0; i < roots.length; i++) {
    if (!(chosen[i] = chosen[roots[i]])) continue;
    top = Math.min(top, first[i]);
    bottom = Math.max(bottom, last[i] + 1);
  }
  const mask = new Uint8Array((bottom - top) * columns);
  for (let i = 0, from = top * columns; i < mask.length; i++) mask[i] = chosen[values[from + i]];
  return { values: mask, top: tile.top + top, left: tile.left, rows: bottom - top, columns };
}
