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

export function regionBitmap(tile, { depth }) {
  const { values, ids } = tile;
  return bitmap(tile, depth, (words) => {
    const colors = rootsAt(tile, depth).map((root) => labelColor(ids[root]));
    for (let i = 0; i < words.length; i++) words[i] = colors[values[i]];
  });
}

/** The region under a voxel, or undefined outside the region of interest. */
export function regionAt(tile, depth, voxel) {
  return rootsAt(tile, depth)[tile.values[offsetIn(tile, voxel)]];
}

/** A mask tile of some regions, cropped to them. */
export function regionMask(tile, depth, regions) {
  const { values, rows, columns } = tile;
  const chosen = Uint8Array.from(rootsAt(tile, depth), (root) => regions.has(root));
  let [top, bottom, left, right] = [rows, 0, columns, 0];
  for (let row = 0, i = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, i++) {
      if (!chosen[values[i]]) continue;
      if (row < top) top = row;
      if (column < left) left = column;
      if (column >= right) right = column + 1;
      bottom = row + 1;
    }
  }
  const mask = new Uint8Array((bottom - top) * (right - left));
  for (let row = top, i = 0; row < bottom; row++) {
    for (let column = left; column < right; column++)
      mask[i++] = chosen[values[row * columns + column]];
  }
  const extent = { rows: bottom - top, columns: right - left };
  return { values: mask, top: tile.top + top, left: tile.left + left, ...extent };
}
