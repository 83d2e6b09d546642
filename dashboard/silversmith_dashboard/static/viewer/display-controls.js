// The controls for how the image is displayed: window, interpolation and zoom.

import { box, button, icon, labelled, menu, numberField } from "../dom.js";
import { rounded } from "./numbers.js";
import { CT_PRESETS, automaticWindow, windowAround } from "./windows.js";

const FIT = "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5";
const PIXELS = "M4 4h16v16H4zM4 12h16M12 4v16";

export function displayControls(scene, board) {
  const names = ["Automatic", "Full range", ...Object.keys(CT_PRESETS)];
  const presets = menu("Window", [["", "Window"], ...names.map((n) => [n, n])], (name) => {
    const image = board.current?.frame?.tiles.get("image");
    if (name in CT_PRESETS) scene.setWindow(windowAround(...CT_PRESETS[name]));
    else if (image) scene.setWindow(automaticWindow(image, name === "Full range" ? 0 : undefined));
    presets.value = name;
    board.element.focus({ preventScroll: true });
  });
  presets.options[0].hidden = true;

  const enter = () => {
    const [middle, span] = [level.valueAsNumber, width.valueAsNumber];
    if (span > 0 && Number.isFinite(middle)) scene.setWindow(windowAround(middle, span));
  };
  const width = numberField("Window width", { min: 0 }, enter);
  const level = numberField("Window level", {}, enter);
  const pixels = button(icon(PIXELS), "Show square pixels", () => {
    scene.setSmooth(!scene.smooth);
    pixels.ariaPressed = !scene.smooth;
  });
  pixels.ariaPressed = !scene.smooth;
  scene.on("window", () => {
    const [low, high] = scene.window;
    [width.value, level.value] = [rounded(high - low), rounded((low + high) / 2)];
    presets.value = "";
  });

  const numbers = box("group window-numbers", labelled("W", width), labelled("L", level));
  const fit = button(icon(FIT), "Fit the image (0)", () => scene.setCameras({}));
  return box("group", presets, numbers, pixels, fit);
}
