// The sheet of shortcuts.

import { box, button, element, icon } from "../dom.js";
import { ICONS } from "./icons.js";

const GESTURES = [
  ["Slice", "Wheel, ↑ ↓, Page Up, Page Down"],
  ["Time", "Alt+wheel, ← →"],
  ["Zoom", "Ctrl+wheel, + −"],
  ["Fit the image", "0"],
  ["Pan", "Middle drag, Space+drag"],
  ["Window and level", "Right drag"],
  ["Move the crosshair", "Shift+move"],
  ["Subtract or erase", "Ctrl, Alt or ⌘ with any tool"],
  ["Parent or child region, brush size", "Shift+wheel"],
  ["Close an outline, accept a preview", "Enter"],
  ["Take back a corner or a seed", "Backspace"],
  ["Abandon a stroke or an outline", "Esc"],
  ["Turn, zoom and reset the 3D view", "Drag, wheel, double click"],
];

export function helpSheet(commands) {
  const capitalised = (keys) =>
    keys.map((key) => key.replace(/\b[a-z]/g, (letter) => letter.toUpperCase())).join(" or ");
  const keyed = commands.filter(({ keys }) => keys.length);
  const shortcuts = keyed.map(({ name, keys, shown }) => [name, shown ?? capitalised(keys)]);
  const close = button(icon(ICONS.remove), "Close", () => sheet.close());
  const title = element("h3", {}, "Shortcuts", close);
  const all = [...shortcuts, ...GESTURES];
  const half = Math.ceil(all.length / 2);
  const lists = box("lists", list(all.slice(0, half)), list(all.slice(half)));
  const sheet = element("dialog", { ariaLabel: "Shortcuts" }, title, lists);
  // Keys pressed over the sheet must not edit the mask behind it.
  sheet.onkeydown = (event) => event.stopPropagation();
  return sheet;
}

function list(pairs) {
  const pair = ([name, keys]) => [element("dt", {}, name), element("dd", {}, keys)];
  return element("dl", {}, ...pairs.flatMap(pair));
}
