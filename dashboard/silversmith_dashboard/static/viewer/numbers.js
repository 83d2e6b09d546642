export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** A number rounded for display: whole when large, otherwise to four significant digits. */
export function rounded(value) {
  return Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
}
