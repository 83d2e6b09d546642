/**
 * The borders between unequal values of a tile, as a path in voxel indices.
 * Whatever lies outside the tile counts as 0. Straight runs become single segments.
 */
export function outline({ values, rows, columns, top, left }) {
  const path = new Path2D();
  const [x, y] = [left - 0.5, top - 0.5];
  const downFrom = new Int32Array(columns + 1).fill(-1);
  for (let row = 0; row <= rows; row++) {
    let acrossFrom = -1;
    let before = 0;
    for (let column = 0, i = row * columns; column <= columns; column++, i++) {
      const here = row < rows && column < columns ? values[i] : 0;
      const above = row > 0 && column < columns ? values[i - columns] : 0;
      if (here !== above) {
        if (acrossFrom < 0) acrossFrom = column;
      } else if (acrossFrom >= 0) {
        path.moveTo(x + acrossFrom, y + row);
        path.lineTo(x + column, y + row);
        acrossFrom = -1;
      }
      if (here !== before) {
        if (downFrom[column] < 0) downFrom[column] = row;
      } else if (downFrom[column] >= 0) {
        path.moveTo(x + column, y + downFrom[column]);
        path.lineTo(x + column, y + row);
        downFrom[column] = -1;
      }
      before = here;
    }
  }
  return path;
}
