// Windows: the range of values, as [low, high], that runs from black to white.

/** Level and width in Hounsfield units. */
export const CT_PRESETS = {
  "CT soft tissue": [40, 400],
  "CT lung": [-600, 1500],
  "CT bone": [400, 1800],
  "CT brain": [40, 80],
  "CT liver": [60, 160],
};

const AIR = -1024;
const SAMPLES = 20000;

export function windowAround(level, width) {
  return [level - width / 2, level + width / 2];
}

/** The range of a slice, less the given share of values at each end. */
export function automaticWindow({ values, channels }, tail = 0.005) {
  if (channels > 1 && values instanceof Uint8Array) return [0, 255];
  const stride = tail ? Math.ceil(values.length / SAMPLES) | 1 : 1;
  const sorted = values.filter((value, i) => i % stride === 0 && Number.isFinite(value)).sort();
  const skipped = Math.floor(tail * sorted.length);
  const [low = 0, high = 0] = [sorted[skipped], sorted.at(-1 - skipped)];
  // CT scanners fill the corners with a value far below that of air.
  if (tail && low < AIR && high > 0 && values instanceof Int16Array) return [AIR, high];
  if (low < high) return [low, high];
  return tail ? automaticWindow({ values, channels }, 0) : [low, low + 1];
}
