// A grid of panes on one scene, with the keys, the tool and the marks that they share.

import { box, focusedElement, labelled, slider, takesText } from "../dom.js";
import { drawCrosshair, drawMarks } from "./marks.js";
import { SlicePane } from "./pane.js";
import { attachPointer, reverses } from "./pointer.js";

const ZOOM_STEP = 1.25;
const PAGE = 10;

export class Board {
  tool = null;
  /** Boxes to outline: {region: {dim: [start, stop]}, color, label}. */
  marks = [];
  /** Functions that draw on every pane's ink, below the tool. */
  decorations = new Set();
  /** The pane that keys act on. */
  current = null;
  /** The pane that was last pressed in. */
  pressed = null;
  /** The drag under way, if any. */
  drag = null;
  /** Whether Space is held, and whether the key that reverses a tool is. */
  panning = false;
  reversed = false;

  /** `shortcut(event)` is offered every key that the tool leaves, and returns whether it took it. */
  constructor(scene, shortcut = () => false) {
    this.scene = scene;
    this.grid = box("panes");
    this.timeline = box("timeline");
    this.notice = Object.assign(box("notice"), { role: "alert" });
    this.element = box("board", this.grid, this.timeline, this.notice);
    this.element.tabIndex = 0;
    this.element.onpointerenter = () => {
      if (!takesText(focusedElement())) this.element.focus({ preventScroll: true });
    };
    this.element.onblur = () => (this.panning = false);
    this.shortcut = shortcut;
    scene.on("window camera layers", () => this.redraw());
    scene.on("position", () => this.redrawInk());
    scene.on("position frame", () => this.#showTime());
    scene.on("failure", (error) => (this.notice.textContent = error.message));
    scene.on("frame state", () => (this.notice.textContent = ""));
  }

  /** Take the keys that are pressed anywhere inside `root`. */
  listen(root) {
    root.addEventListener("keydown", (event) => {
      if (takesText(event.target) || event.target.matches("select") || !this.current) return;
      this.#hold(event);
      if (this.#cancel(event) || this.tool?.key?.(event) || this.#press(event)) {
        event.preventDefault();
        // A notebook would take the arrow keys to move between its cells.
        event.stopPropagation();
        this.redrawInk();
      }
    });
    root.addEventListener("keyup", (event) => this.#hold(event));
  }

  /** Show views, each an element or the options of a pane: {plane, title, choose}. */
  arrange(views) {
    const cells = views.map((view) => (view instanceof Element ? view : this.#pane(view)));
    const panes = cells.filter((cell) => cell instanceof SlicePane);
    this.grid.replaceChildren(...cells);
    this.grid.dataset.count = cells.length;
    this.current = this.pressed = panes[0] ?? null;
    this.crosshair = new Set(panes.map((pane) => pane.plane)).size > 1;
    this.#buildTimeline(panes.length ? this.scene.geometry.sizes.t : 0);
    this.scene.setPanes(panes);
  }

  setTool(tool) {
    this.drag?.cancel();
    this.tool?.leave?.();
    this.tool = tool;
    this.grid.classList.toggle("drawing", Boolean(tool?.press));
    this.redrawInk();
  }

  setMarks(marks) {
    this.marks = marks;
    this.redrawInk();
  }

  point(pane, event) {
    this.current = pane;
    this.#hold(event);
    this.redrawInk();
  }

  /** The axis that scrolling a pane moves along, if it has one. */
  axisOf(pane) {
    return [pane.plane.normal, "t"].find((dim) => this.scene.geometry.sizes[dim] > 1);
  }

  redraw() {
    for (const pane of this.scene.panes) pane.schedule("draw");
  }

  redrawInk() {
    for (const pane of this.scene.panes) pane.schedule("drawInk");
  }

  #pane({ plane, title, choose = (layers) => layers }) {
    const decorate = (pane) => {
      for (const decoration of this.decorations) decoration(pane);
      if (this.crosshair) drawCrosshair(pane);
      drawMarks(pane, this.marks);
      this.tool?.draw?.(pane);
    };
    const pane = new SlicePane(this.scene, plane, { title, choose, decorate });
    attachPointer(pane, this);
    return pane;
  }

  #buildTimeline(phases) {
    this.timeline.replaceChildren();
    this.time = null;
    if (!(phases > 1)) return;
    this.time = slider("Time", { max: phases - 1 }, (t) => this.scene.moveTo({ t }));
    this.timeline.append(labelled("Time", this.time, box("count")));
    this.#showTime();
  }

  #showTime() {
    if (!this.time) return;
    const { position, geometry } = this.scene;
    this.time.value = position.t;
    this.time.nextSibling.textContent = `${position.t + 1} / ${geometry.sizes.t}`;
  }

  #hold(event) {
    if (event.key === " ") this.panning = event.type === "keydown";
    const reversed = reverses(event);
    if (reversed !== this.reversed) this.redrawInk();
    this.reversed = reversed;
  }

  #cancel(event) {
    if (event.key !== "Escape" || !this.drag) return false;
    this.drag.cancel();
    return true;
  }

  #press(event) {
    // The slice must not change under a stroke.
    if (this.drag) return true;
    if (this.shortcut(event)) return true;
    if (reverses(event)) return false;
    // Sliders and buttons keep the keys that work them.
    if (event.target !== this.element && event.key.length > 1) return false;
    const { scene, current } = this;
    const through = this.axisOf(current);
    const across = scene.geometry.sizes.t > 1 ? "t" : through;
    const action = {
      ArrowUp: () => scene.step(through, 1),
      ArrowDown: () => scene.step(through, -1),
      PageUp: () => scene.step(through, PAGE),
      PageDown: () => scene.step(through, -PAGE),
      ArrowRight: () => scene.step(across, 1),
      ArrowLeft: () => scene.step(across, -1),
      "+": () => current.zoomBy(ZOOM_STEP),
      "=": () => current.zoomBy(ZOOM_STEP),
      "-": () => current.zoomBy(1 / ZOOM_STEP),
      0: () => scene.setCameras({}),
    }[event.key];
    action?.();
    return Boolean(action) || (event.key === " " && event.target === this.element);
  }
}
