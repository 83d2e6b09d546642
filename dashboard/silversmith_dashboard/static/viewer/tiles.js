// A tile is one layer's part of a slice: {values, rows, columns, top, left}.
// This module turns tiles into bitmaps and outlines, and remembers the latest of each.

import { channelsOf, labelColor, pack, ramp } from "./colors.js";
import { outline } from "./outline.js";

let scratch = new Uint32Array();

/** Where a voxel lies in a tile's values, or -1 if it is outside. */
export function offsetIn(tile, { row, column }) {
  const [y, x] = [Math.round(row) - tile.top, Math.round(column) - tile.left];
  return y >= 0 && y < tile.rows && x >= 0 && x < tile.columns ? y * tile.columns + x : -1;
}

/** The tile as a canvas. `paint` sets every pixel, and runs again only when `look` changes. */
export function bitmap(tile, look, paint) {
  if (tile.look !== look) {
    tile.canvas ??= new OffscreenCanvas(tile.columns, tile.rows);
    const size = tile.columns * tile.rows;
    if (scratch.length < size) scratch = new Uint32Array(size);
    const bytes = new Uint8ClampedArray(scratch.buffer, 0, 4 * size);
    paint(scratch.subarray(0, size), bytes);
    tile.canvas.getContext("2d").putImageData(new ImageData(bytes, tile.columns), 0, 0);
    tile.look = look;
  }
  return tile.canvas;
}

function imageBitmap(tile, _layer, { window }) {
  const { values, channels } = tile;
  const [low, high] = window;
  const gain = 255 / (high - low);
  return bitmap(tile, window, (words, bytes) => {
    if (channels === 1) {
      for (let i = 0; i < words.length; i++) {
        const grey = (values[i] - low) * gain + 0.5;
        words[i] = 0xff000000 | (0x010101 * (grey > 255 ? 255 : grey > 0 ? grey | 0 : 0));
      }
      return;
    }
    words.fill(0xff000000);
    for (let channel = 0; channel < Math.min(channels, 3); channel++) {
      for (let i = 0; i < words.length; i++) {
        bytes[4 * i + channel] = (values[i * channels + channel] - low) * gain;
      }
    }
  });
}

function colouredBitmap(tile, look, colorOf) {
  const { values } = tile;
  return bitmap(tile, look, (words) => {
    for (let i = 0; i < words.length; i++) words[i] = values[i] ? colorOf(values[i]) : 0;
  });
}

/** For each kind of layer: (tile, layer, scene) => canvas. */
export const BITMAPS = {
  image: imageBitmap,
  mask(tile, { color }) {
    const [{ values }, word] = [tile, pack(...channelsOf(color)) | 0];
    return bitmap(tile, color, (words) => {
      for (let i = 0; i < words.length; i++) words[i] = values[i] ? word : 0;
    });
  },
  labels: (tile) => colouredBitmap(tile, "labels", labelColor),
  probability(tile, { stops }) {
    const colors = ramp(stops);
    // Values that round to nothing stay clear, or the map would tint the whole image.
    return colouredBitmap(tile, "ramp", (p) =>
      p < 0.005 ? 0 : colors[Math.min(255 * p, 255) | 0],
    );
  },
};

export function tileOutline(tile, kind) {
  tile.outline ??= outline(
    kind === "probability" ? { ...tile, values: tile.values.map((p) => p >= 0.5) } : tile,
  );
  return tile.outline;
}
