// What the editor's tools share.

export const ERASE_COLOR = "#ff6b6b";

/** Voxels of a slice as the server takes them: an index, maybe fractional, along every axis. */
export function pointsOf({ rows, columns }, frame, voxels) {
  return voxels.map(({ row, column }) => ({ ...frame.index, [rows]: row, [columns]: column }));
}

/** The voxel under the pointer, if the pointer is over this pane or another of the same plane. */
export function hoveredVoxel(board, pane) {
  const { current } = board;
  return current?.pointer && current.plane === pane.plane ? current.toVoxel(current.pointer) : null;
}

export function showsImage(pane) {
  return pane.layers.some(({ role }) => role === "image");
}
