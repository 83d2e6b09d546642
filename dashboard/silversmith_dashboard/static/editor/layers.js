// Which layers the editor has, and how each kind of pane shows them.

import { regionBitmap } from "./regions.js";

export const MASK_FILL = 0.35;
export const ERROR_COLORS = { excess: "#ff5fa2", missed: "#35c4ff", reference: "#ffffff" };
const PREVIEW_COLOR = "#f0e442";

export function layersOf({ state, choices, cut, structure, preview }) {
  // An image without its structures would invite edits that must be refused, and start the clock.
  if (state.revision < 0) return [];
  const layers = [{ name: "image", version: 0, role: "image", kind: "image", fill: 1 }];
  const mask = (name, version, role, look) =>
    layers.push({ name, version, role, kind: "mask", ...look });

  if (state.tree) {
    const look = { kind: "regions", bitmap: regionBitmap, depth: cut.depth };
    layers.push({ name: "regions", version: state.tree.version, role: "regions", ...look });
  }
  const comparing = state.reference && structure && choices.errors;
  for (const { name, version, color } of choices.masks ? state.structures : []) {
    if (choices.hidden.includes(name)) continue;
    const fill = choices.fill && !comparing ? MASK_FILL : 0;
    const chosen = name === structure.name;
    const line = chosen ? 1.5 : 1;
    mask(`structure:${name}`, version, "structure", { label: name, color, fill, line, chosen });
  }
  if (comparing) {
    const version = `${state.reference} ${structure.version}`;
    for (const error of ["excess", "missed"]) {
      mask(`${error}:${structure.name}`, version, "error", {
        color: ERROR_COLORS[error],
        fill: 0.6,
      });
    }
    mask("reference", state.reference, "reference", { color: ERROR_COLORS.reference, line: 1 });
  }
  if (preview) {
    mask("preview", preview.version, "preview", {
      color: PREVIEW_COLOR,
      fill: 0.3,
      line: 1.5,
    });
  }
  return layers;
}

function restyle(layers, looks) {
  return layers.flatMap((layer) => (looks[layer.role] ? { ...layer, ...looks[layer.role] } : []));
}

/** The image with the masks over it. With a `tint`, also the regions, at that opacity. */
export function imageView(layers, tint) {
  const regions = tint === null ? null : { fill: tint };
  return restyle(layers, {
    image: {},
    regions,
    structure: {},
    error: {},
    reference: {},
    preview: {},
  });
}

export function regionsView(layers) {
  const shown = restyle(layers, { image: {}, regions: { fill: 0.6 }, structure: { fill: 0 } });
  return shown.map((layer) => (layer.chosen ? { ...layer, line: 2, color: "#ffffff" } : layer));
}

export function maskView(layers) {
  return restyle(layers, { structure: { fill: 0.9, line: 0 }, error: { fill: 1 }, preview: {} });
}
