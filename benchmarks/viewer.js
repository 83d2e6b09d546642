// Timers that run inside the page, where the browser's driver adds nothing. All give milliseconds.

const PAUSE = 50;

const frame = () => new Promise(requestAnimationFrame);
const rest = (ms) => new Promise((resume) => setTimeout(resume, ms));
const once = (target, type) =>
  new Promise((seen) => target.addEventListener(type, seen, { once: true }));

/** Canvases draw lazily. Taking a snapshot makes them finish. */
function finish(panes) {
  const canvases = panes.flatMap((pane) => [...pane.querySelectorAll("canvas:not([hidden])")]);
  for (const canvas of canvases) createImageBitmap(canvas);
}

function point(pane, type, [row, column], options = {}) {
  const { left, top } = pane.stage.getBoundingClientRect();
  const { x, y } = pane.toScreen({ row, column });
  const where = { clientX: left + x, clientY: top + y, pointerId: 1, bubbles: true };
  pane.stage.dispatchEvent(new PointerEvent(type, { ...where, ...options }));
}

function press(pane, key) {
  pane.closest(".board").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

async function each(count, measure) {
  const times = [];
  for (let turn = 0; turn < count; turn++) times.push(await measure(turn));
  return times;
}

/** The work that an input causes up to the end of the next frame's drawing. */
async function frameWork(pane, input) {
  await frame();
  await rest(0);
  const begun = frame().then(() => performance.now());
  const start = performance.now();
  input();
  const handling = performance.now() - start;
  await frame();
  finish(pane.scene.panes);
  return handling + performance.now() - (await begun);
}

/** From an input until an event, with the canvases drawn. */
async function until(pane, target, type, input) {
  const seen = once(target, type);
  const start = performance.now();
  input();
  await seen;
  finish(pane.scene.panes);
  return performance.now() - start;
}

function click(pane, voxel) {
  point(pane, "pointerdown", voxel);
  point(pane, "pointerup", voxel);
}

window.timers = {
  sliceSteps: (pane, count) =>
    each(count, async (turn) => {
      await rest(PAUSE);
      const key = turn % 40 < 20 ? "ArrowUp" : "ArrowDown";
      return until(pane, pane.scene, "frame", () => press(pane, key));
    }),

  /** To slices that cannot have been fetched ahead. */
  sliceJumps: (pane, count) =>
    each(count, async (turn) => {
      await rest(PAUSE);
      const z = (7 * turn + 1) % pane.depth;
      return until(pane, pane.scene, "frame", () => pane.scene.moveTo({ z }));
    }),

  dynamicMapSteps(_, count) {
    const models = [...window.Bokeh.documents[0].all_models];
    const slider = models.find(({ title }) => title?.startsWith?.("slice"));
    const plot = [...window.Bokeh.index.all_views()].find((view) => view.repainted);
    const sources = models.filter(({ data }) => data?.image);
    const signal = (sender) =>
      new Promise((seen) => {
        const slot = () => seen(sender.disconnect(slot));
        sender.connect(slot);
      });
    return each(count, async (turn) => {
      await rest(PAUSE);
      const arrived = Promise.all(sources.map((source) => signal(source.properties.data.change)));
      const start = performance.now();
      slider.value = turn + 1;
      await arrived;
      await signal(plot.repainted);
      return performance.now() - start;
    });
  },

  depthMoves(pane, count) {
    const slider = pane.getRootNode().querySelector(".depth");
    const initial = slider.value;
    const slide = (stop) => {
      slider.value = stop;
      slider.dispatchEvent(new Event("input"));
    };
    const move = (turn) => frameWork(pane, () => slide((turn * slider.max) / count));
    return each(count, move).finally(() => slide(initial));
  },

  hovers: (pane, voxels) =>
    each(voxels.length, (turn) => frameWork(pane, () => point(pane, "pointermove", voxels[turn]))),

  async strokeMoves(pane, voxels) {
    point(pane, "pointerdown", voxels[0]);
    const times = await this.hovers(pane, voxels);
    press(pane, "Escape");
    return times;
  },

  /** For each click: until it shows, until it is saved and redrawn, its surface, and its undo. */
  clicks: (pane, voxels) =>
    each(voxels.length, async (turn) => {
      const surface = pane.parentNode.querySelector(".surface");
      const start = performance.now();
      const since = (target, type) => once(target, type).then(() => performance.now() - start);
      const waits = [since(pane, "inked"), since(pane.scene, "edited"), since(surface, "meshed")];
      click(pane, voxels[turn]);
      const [shown, saved, surfaced] = await Promise.all(waits);
      await rest(100);
      const undone = await until(pane, pane.scene, "edited", () => press(pane, "z"));
      await rest(100);
      return { shown, saved, surfaced, undone };
    }),

  /** Start or stop keeping the server at work on a surface. Returns how many it has made. */
  askForSurfaces(pane, goesOn) {
    const request = { method: "POST", body: JSON.stringify({ structure: "Structure 1", at: {} }) };
    const ask = async () => {
      for (this.surfaces = 0; this.asking; this.surfaces++) {
        await (await fetch(`${pane.scene.feed.url}/surface`, request)).body.cancel();
      }
    };
    this.asking = goesOn;
    if (goesOn) ask();
    return this.surfaces;
  },
};
