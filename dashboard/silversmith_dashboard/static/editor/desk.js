// The editor's state in the browser, which its tools and panels share.
//
// Events: "state" (from the server), "choice" (made here), "depth", "saving", "edited",
// "growing", "arranged", "rename" and "message".

import { Board } from "../viewer/board.js";
import { RETRY_MS, UNREACHED } from "../viewer/feed.js";
import { Scene } from "../viewer/scene.js";
import { EditQueue } from "./edits.js";
import { latest } from "./latest.js";
import { layersOf } from "./layers.js";

export class Desk {
  state = { revision: -1, structures: [], tree: null, reference: null, crop: null };
  /** The level set that waits to be accepted, if any. */
  preview = null;
  /** What the user has chosen for display. */
  choices = {
    structure: null,
    hidden: [],
    fill: true,
    masks: true,
    tint: false,
    errors: false,
    lasso: false,
    extent: "all",
  };
  /** The depth at which the tree is cut, and the number of regions there. */
  cut = { depth: null, count: 0 };
  message = "";
  /** The name of a structure that is chosen, but whose adding or renaming is not yet saved. */
  #coming = null;

  constructor(feed, setup, shortcut) {
    Object.assign(this, { feed, setup });
    this.scene = new Scene(feed);
    this.scene.open(setup.geometry);
    this.board = new Board(this.scene, shortcut);
    this.edits = new EditQueue(setup.memory, {
      deliver: (request) => this.#deliver(request),
      revision: () => this.state.revision,
      accept: (state) => this.accept(state),
      changed: () => this.emit("saving"),
    });
    this.reload = latest(
      async () => this.accept(await feed.ask("state")),
      (error) => {
        const opening = this.state.revision < 0 && this.board.element.isConnected;
        if (opening && UNREACHED.includes(error.status)) setTimeout(this.reload, RETRY_MS);
        this.scene.emit("failure", error);
      },
    );
  }

  on(types, listener) {
    this.scene.on(types, listener);
  }

  emit(type, detail) {
    this.scene.emit(type, detail);
  }

  allows(tool) {
    return this.setup.tools.includes(tool);
  }

  get structure() {
    const { structures } = this.state;
    return structures.find(({ name }) => name === this.choices.structure) ?? structures[0];
  }

  /** The time point that edits and measures apply to, as an index. */
  get phase() {
    return "t" in this.scene.position ? { t: this.scene.position.t } : {};
  }

  accept(state) {
    // Answers can overtake each other. This may be a reload, which must not wait for itself.
    if (state.revision < this.state.revision) return void this.reload();
    this.state = { ...this.state, ...state };
    if (state.structures.some(({ name }) => name === this.#coming)) {
      this.choose({ structure: this.#coming });
    }
    this.scene.setLayers(layersOf(this));
    this.emit("state");
  }

  /** Resolves once the slices are on screen. Slower work waits for it, so as not to delay them. */
  async slicesShown() {
    await this.scene.refresh();
    await new Promise(requestAnimationFrame);
  }

  choose(choices) {
    if ("structure" in choices) this.#coming = null;
    this.choices = { ...this.choices, ...choices };
    this.emit("choice");
    this.scene.setLayers(layersOf(this));
  }

  setCut(cut) {
    this.cut = cut;
    this.emit("depth");
    this.scene.setLayers(layersOf(this));
  }

  setPreview(preview) {
    this.preview = preview;
    this.scene.setLayers(layersOf(this));
  }

  /** Move to the middle of a structure: at this time point, or else wherever it is drawn. */
  goTo(structure) {
    const locate = (at) => this.feed.ask("locate", { structure, at });
    locate(this.phase)
      .catch(() => locate({}))
      .then(
        (index) => this.scene.moveTo(index),
        (error) => this.say(error.message),
      );
  }

  say(message) {
    this.message = message;
    this.emit("message");
  }

  /**
   * Apply an edit to the chosen structure, and resolve to whether it was saved.
   * Until the slices show it, `sketch(pane)` stands in for it.
   */
  async edit(edit, sketch) {
    const { decorations } = this.board;
    if (sketch) decorations.add(sketch);
    this.say("");
    this.#reveal();
    try {
      await this.edits.send({ structure: this.#coming ?? this.structure?.name, ...edit });
      await this.scene.refresh();
      this.emit("edited");
      return true;
    } catch (error) {
      this.refuse(error);
      return false;
    } finally {
      decorations.delete(sketch);
      this.board.redrawInk();
    }
  }

  /** Apply an edit that gives a structure this name. Edits made from now on go to that one. */
  editAndChoose(edit, name) {
    this.#coming = name;
    return this.edit(edit);
  }

  refuse(error) {
    this.#coming = null;
    this.say(`Not applied. ${error.message}`);
    this.reload();
  }

  async #deliver(request) {
    const shown = [...new Set(this.scene.panes.map(({ frame }) => frame?.index))].filter(Boolean);
    const { tiles, ...state } = await this.feed.ask("edit", { ...request, shown });
    for (const stream of this.scene.streams.values()) tiles.forEach((tile) => stream.offer(tile));
    return state;
  }

  /** An edit to a hidden structure would seem to do nothing. */
  #reveal() {
    const { hidden, masks } = this.choices;
    const name = this.structure?.name;
    if (!masks || hidden.includes(name)) {
      this.choose({ masks: true, hidden: hidden.filter((other) => other !== name) });
    }
  }
}
