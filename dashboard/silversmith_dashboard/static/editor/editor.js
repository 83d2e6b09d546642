// The editor: puts its parts together.

import { displayControls } from "../viewer/display-controls.js";
import { box, button, element, icon } from "../dom.js";
import { Feed } from "../viewer/feed.js";
import { chord, commandsOf, history } from "./commands.js";
import { Desk } from "./desk.js";
import { helpSheet } from "./help.js";
import { ICONS } from "./icons.js";
import { Layouts } from "./layouts.js";
import { measures } from "./measures.js";
import { rememberView } from "./memory.js";
import { structureList } from "./structures.js";
import { Toolbox } from "./toolbox.js";

/**
 * Build an editor on a feed's URL and the `setup` of its backend. `signal` ends it.
 *
 * The element that is returned emits "drawn" for each slice, and "waiting" (true or false) around
 * each wait for the server. Its `settled()` resolves once all edits are saved.
 */
export function mount({ feed, setup, crop, signal = new AbortController().signal }) {
  const shortcut = (event) => {
    const command = commands.find(({ keys }) => keys.includes(chord(event)));
    command?.run(event);
    return Boolean(command);
  };
  const desk = new Desk(new Feed(feed), setup, shortcut);
  const toolbox = new Toolbox(desk, crop);
  const layouts = new Layouts(desk);
  const showHelp = () => help.showModal();
  const commands = commandsOf(desk, { toolbox, layouts, showHelp });
  const help = helpSheet(commands);

  const views = box("group", layouts.element, displayControls(desk.scene, desk.board));
  const helpButton = button(icon(ICONS.help), "Shortcuts (?)", showHelp);
  const top = box("toolbar", historyButtons(desk), box("group", views, helpButton));
  const status = box("status", toolbox.hint, messageLine(desk));
  const middle = box("middle", top, toolbox.options, desk.board.element, status);
  const side = box("side", structureList(desk), measures(desk), cleanUp(commands));
  const root = box("editor", side, toolbox.rail, middle, help);
  for (const part of [side, toolbox.rail, middle]) desk.board.listen(part);

  const warn = (event) => root.guarded && desk.edits.unsaved && event.preventDefault();
  addEventListener("beforeunload", warn, { signal });
  // Whoever comes back from another tab sees what was drawn there.
  addEventListener("focus", () => desk.reload(), { signal });
  desk.board.element.addEventListener("pointerenter", () => desk.reload());
  desk.on("state", () => (root.dataset.revision = desk.state.revision));
  reportWaiting(desk, root);
  rememberView(desk, signal);
  layouts.arrange();
  toolbox.pick(desk.choices.tool);
  desk.edits.resume().then(desk.reload, (error) => desk.refuse(error));
  return Object.assign(root, { desk, side, guarded: true, settled: () => desk.edits.settled() });
}

function reportWaiting(desk, root) {
  let [growing, waiting] = [false, false];
  const lacksRegions = ({ layers, frame }) =>
    layers.some(({ name }) => name === "regions") && !frame?.tiles.has("regions");
  const report = () => {
    const loading = desk.state.revision < 0 || desk.scene.panes.some(lacksRegions);
    if (waiting === (loading || growing || desk.edits.unsaved > 0)) return;
    waiting = !waiting;
    root.dispatchEvent(new CustomEvent("waiting", { detail: waiting }));
  };
  desk.on("growing", (isGrowing) => (growing = isGrowing));
  desk.on("growing saving state frame", report);
}

function historyButtons(desk) {
  const undo = button(icon(ICONS.undo), "Undo (Ctrl+Z)", () => history(desk, "undo"));
  const redo = button(icon(ICONS.redo), "Redo (Ctrl+Y)", () => history(desk, "redo"));
  const saved = element("output", { className: "saved" });
  desk.on("state saving", () => {
    const { unsaved, offline } = desk.edits;
    [undo.disabled, redo.disabled] = [!desk.state.canUndo, !desk.state.canRedo];
    saved.value = offline ? "Not saved: reconnecting…" : unsaved ? "Saving…" : "Saved";
    saved.classList.toggle("alarm", offline);
  });
  return box("group", undo, redo, saved);
}

function messageLine(desk) {
  const line = Object.assign(box("message"), { role: "alert" });
  desk.on("message", () => (line.textContent = desk.message));
  return line;
}

function cleanUp(commands) {
  const buttons = commands
    .filter((command) => command.button)
    .map(({ button: text, name, keys, run }) =>
      button(text, keys.length ? `${name} (${keys[0].toUpperCase()})` : name, run),
    );
  return element("section", {}, box("actions", ...buttons));
}
