// Grow a level set from seeds, look at the result, and accept or discard it.

import { box, button, element, labelled, numberField, slider } from "../dom.js";
import { drawMarks } from "../viewer/marks.js";
import { rounded } from "../viewer/numbers.js";
import { latest } from "./latest.js";

export class LevelSetTool {
  #seeds = [];
  /** Until the user sets the intensity window, the server takes it from around the seeds. */
  #window = null;
  #growing = false;

  constructor(desk) {
    this.desk = desk;
    const { curvature, reach } = desk.setup.levelSet;
    const setWindow = () => {
      const [lower, upper] = [this.lower.valueAsNumber, this.upper.valueAsNumber];
      this.#window = Number.isFinite(lower + upper) ? { lower, upper } : null;
      this.#grow();
    };
    this.lower = numberField("Lowest intensity", { placeholder: "auto" }, setWindow);
    this.upper = numberField("Highest intensity", { placeholder: "auto" }, setWindow);
    this.curvature = slider("Curvature weight", { step: 0.05, ...curvature }, () => this.#grow());
    this.reach = numberField(`Reach in ${desk.setup.geometry.unit}`, reach, () => this.#grow());
    this.acceptButton = button("Accept", "Add the preview to the structure (Enter)", () =>
      this.#accept(),
    );
    this.acceptButton.className = "primary";
    this.discardButton = button("Discard", "Discard the preview (Esc)", () => this.leave());
    this.weight = element("output");
    this.status = element("output");
    this.options = box(
      "group grow",
      labelled(desk.setup.colour ? "Colour distance" : "Intensity", this.lower, "to", this.upper),
      labelled("Curvature", this.curvature, this.weight),
      labelled("Reach", this.reach, desk.setup.geometry.unit),
      this.acceptButton,
      this.discardButton,
      this.status,
    );
    this.preview = latest(
      () => this.#askForPreview(),
      (error) => {
        desk.setPreview(null);
        desk.say(error.message);
      },
    );
    this.#showStatus();
  }

  press(pane, voxel) {
    if (!pane.covers(voxel)) return null;
    const seed = pane.indexOf(voxel);
    return {
      release: () => {
        this.#seeds = [...this.#seeds.filter(({ t }) => t === seed.t), seed];
        this.desk.scene.moveTo(seed);
        this.#grow();
      },
    };
  }

  key({ key, target }) {
    if (!this.#seeds.length || target.matches("button")) return false;
    if (key === "Enter") this.#accept();
    else if (key === "Escape") this.leave();
    else if (key === "Backspace") this.#dropSeeds(1);
    else return false;
    return true;
  }

  leave() {
    if (this.#seeds.length) this.#dropSeeds(this.#seeds.length);
  }

  draw(pane) {
    const span = (seed) => Object.entries(seed).map(([dim, index]) => [dim, [index, index + 1]]);
    const marks = this.#seeds.map((seed) => ({
      region: Object.fromEntries(span(seed)),
      color: "#fff",
    }));
    drawMarks(pane, marks);
  }

  #dropSeeds(count) {
    this.#seeds = this.#seeds.slice(0, -count);
    if (!this.#seeds.length) {
      this.#window = null;
      this.lower.value = this.upper.value = "";
      this.desk.setPreview(null);
    }
    this.#grow();
  }

  async #grow() {
    this.#growing = true;
    this.desk.emit("growing", true);
    this.#showStatus();
    await this.preview();
    this.#growing = false;
    this.desk.emit("growing", false);
    this.#showStatus();
  }

  async #askForPreview() {
    const { desk } = this;
    const settings = { curvature: this.curvature.valueAsNumber, reach: this.reach.valueAsNumber };
    desk.say("");
    if (!this.#seeds.length) return;
    const request = {
      structure: desk.structure?.name,
      points: this.#seeds,
      ...this.#window,
      ...settings,
    };
    const preview = await desk.feed.ask("preview", request);
    if (!this.#seeds.length) return;
    if (!this.#window) {
      [this.lower.value, this.upper.value] = [rounded(preview.lower), rounded(preview.upper)];
    }
    desk.setPreview(preview);
  }

  async #accept() {
    const { preview } = this.desk;
    if (!preview || this.#growing) return;
    if (await this.desk.edit({ tool: "level_set", preview: preview.version })) this.leave();
  }

  #showStatus() {
    const { preview } = this.desk;
    this.weight.value = this.curvature.valueAsNumber.toFixed(2);
    this.acceptButton.disabled = !preview || this.#growing;
    this.discardButton.disabled = !this.#seeds.length;
    this.status.value = this.#growing && this.#seeds.length ? "Growing…" : (preview?.size ?? "");
    this.desk.board.redrawInk();
  }
}
