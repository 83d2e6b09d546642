// The arrangements of views, and the menus that choose among them.

import { box, menu } from "../dom.js";
import { imageView, maskView, regionsView } from "./layers.js";
import { SurfaceView } from "./surface-view.js";

const TINT = 0.3;

export class Layouts {
  constructor(desk) {
    this.desk = desk;
    const { planes } = desk.setup.geometry;
    const [solid, assisted] = [planes.length > 1, desk.allows("region")];
    this.surface = solid ? new SurfaceView(desk) : null;
    this.names = [
      assisted && solid && ["linked", "Regions, image, mask, 3D"],
      assisted && ["pair", "Regions and image"],
      assisted && !solid && ["linked", "Regions, image, mask"],
      solid && ["planes", "Three planes and 3D"],
      ["single", "One large view"],
      solid && ["surface", "Image and 3D"],
    ].filter(Boolean);
    this.layoutMenu = menu("Layout", this.names, (layout) => this.arrange({ layout }));
    const planeNames = planes.map(({ normal, name }) => [normal, name]);
    this.planeMenu = menu("Plane", planeNames, (plane) => this.arrange({ plane }));
    this.element = box("group", this.names.length > 1 && this.layoutMenu, solid && this.planeMenu);
    desk.on("choice", () => desk.board.redraw());
  }

  arrange(change = {}) {
    const { desk } = this;
    const { planes } = desk.setup.geometry;
    const wanted = { ...desk.choices, ...change };
    const [layout] = this.names.find(([name]) => name === wanted.layout) ?? this.names[0];
    const plane = planes.find(({ normal }) => normal === wanted.plane) ?? planes[0];
    desk.choose({
      layout,
      plane: plane.normal,
      regionsBeside: ["linked", "pair"].includes(layout),
    });
    [this.layoutMenu.value, this.planeMenu.value] = [layout, plane.normal];

    const image = (of) => ({ plane: of, choose: (layers) => imageView(layers, this.#tint()) });
    const regions = { plane, title: "Regions", choose: regionsView };
    const mask = { plane, title: "Mask", choose: maskView };
    const main = { ...image(plane), title: plane.name || "Image" };
    const surface = this.surface?.element;
    const views = {
      linked: surface ? [regions, main, mask, surface] : [main, regions, mask],
      pair: [regions, main],
      planes: [main, ...planes.filter((other) => other !== plane).map(image), surface],
      single: [main],
      surface: [main, surface],
    };
    desk.board.grid.dataset.layout = layout;
    desk.board.arrange(views[layout]);
    desk.board.element.focus({ preventScroll: true });
    desk.emit("arranged");
  }

  /** Fill the board with the plane under the pointer, or go back to the views before that. */
  toggleLarge() {
    const { choices, board } = this.desk;
    const { layout, plane, before } = choices;
    this.desk.choose({ before: { layout, plane } });
    if (layout !== "single") this.arrange({ layout: "single", plane: board.current.plane.normal });
    else this.arrange(before ?? { layout: this.names[0][0] });
  }

  nextLayout() {
    this.arrange({ layout: following(this.layoutMenu) });
  }

  nextPlane() {
    this.arrange({ plane: following(this.planeMenu) });
  }

  #tint() {
    const { tool, tint, sliding, regionsBeside } = this.desk.choices;
    if (tool !== "regions") return null;
    return (tint || sliding) && !regionsBeside ? TINT : 0;
  }
}

function following({ options, selectedIndex }) {
  return options[(selectedIndex + 1) % options.length].value;
}
