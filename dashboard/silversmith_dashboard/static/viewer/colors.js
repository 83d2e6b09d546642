// Colours packed as the little-endian RGBA words that ImageData holds.

export function pack(red, green, blue, alpha = 255) {
  return ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;
}

export function channelsOf(hex) {
  return [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
}

function fromHue(hue, saturation, lightness) {
  const reach = saturation * Math.min(lightness, 1 - lightness);
  const channel = (shift) => {
    const sector = (shift + hue * 12) % 12;
    return 255 * (lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1)));
  };
  return pack(channel(0), channel(8), channel(4));
}

// Lightness varies as well as hue, so that neighbours differ without colour vision too.
const LABEL_COLORS = Uint32Array.from({ length: 1024 }, (_, i) =>
  fromHue((i * 0.618034) % 1, 0.7, 0.32 + 0.45 * ((i * 0.414214) % 1)),
);

/** A colour that depends on the label alone. */
export function labelColor(label) {
  return LABEL_COLORS[Math.imul(label, 0x9e3779b1) >>> 22];
}

/** 256 colours that run evenly through the given stops. */
export function ramp(stops) {
  const colors = stops.map(channelsOf);
  return Uint32Array.from({ length: 256 }, (_, i) => {
    const along = (i / 255) * (colors.length - 1);
    const from = Math.min(Math.floor(along), colors.length - 2);
    return pack(...colors[from].map((c, k) => c + (along - from) * (colors[from + 1][k] - c)));
  });
}
