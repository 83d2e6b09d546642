// The overlays' names and colours. Each can be hidden, or switched between fill and outline.

import { box, button, element, icon, swatch } from "../dom.js";

const FILLED = "M4 4h16v16H4zM4 20L20 4M8 20L20 8M12 20l8-8M16 20l4-4";
const LABEL_KEY = "conic-gradient(#d95f5f, #d9c75f, #5fd98a, #5f9fd9, #b45fd9, #d95f5f)";
const FILL = { mask: 0.35, labels: 0.45, probability: 0.65 };

export class Legend {
  element = box("legend");
  #layers = [];
  /** What the user changed, by label, so that it outlasts new overlays. */
  #choices = new Map();

  constructor(scene) {
    this.scene = scene;
  }

  show(layers) {
    this.#layers = layers;
    const chosen = layers.map((layer) => ({ ...layer, ...this.#choices.get(layer.label) }));
    const overlays = chosen.filter(({ kind }) => kind !== "image");
    this.element.replaceChildren(...overlays.map((layer) => this.#entry(layer)));
    this.scene.setLayers(chosen.filter(({ hidden }) => !hidden).map(styled));
  }

  #entry({ label, kind, color, stops, style, hidden }) {
    const choose = (choice) => {
      this.#choices.set(label, { ...this.#choices.get(label), ...choice });
      this.show(this.#layers);
    };
    const scale = kind === "probability" && style === "fill";
    const key = scale
      ? box("scale", "0", swatch(`linear-gradient(to right, ${stops})`), "1")
      : swatch(kind === "labels" && style === "fill" ? LABEL_KEY : color);
    const name = button(label, `Show or hide ${label}`, () => choose({ hidden: !hidden }));
    name.replaceChildren(key, element("span", { className: "name" }, label));
    name.classList.toggle("off", Boolean(hidden));
    const other = style === "fill" ? "outline" : "fill";
    const fill = button(icon(FILLED), `Fill ${label}`, () => choose({ style: other }));
    fill.ariaPressed = style === "fill";
    return box("group", name, fill);
  }
}

function styled(layer) {
  if (layer.kind === "image") return { ...layer, fill: 1 };
  if (layer.style === "outline") return { ...layer, line: 1.5 };
  return { ...layer, fill: FILL[layer.kind], line: layer.kind === "mask" ? 1 : 0 };
}
