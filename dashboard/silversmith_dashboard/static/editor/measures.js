// The chosen structure's size and, given a reference, its scores, as they change.

import { box, button, element, swatch } from "../dom.js";
import { latest } from "./latest.js";
import { ERROR_COLORS } from "./layers.js";

export function measures(desk) {
  const list = element("dl", { className: "measures" });
  const errors = button("Show errors", "Show false positives and negatives (D)", () =>
    desk.choose({ errors: !desk.choices.errors }),
  );
  const key = box(
    "key",
    box("group", swatch(ERROR_COLORS.excess), "False positive"),
    box("group", swatch(ERROR_COLORS.missed), "False negative"),
  );
  let measured = null;
  const measure = async () => {
    await desk.slicesShown();
    const { structure, state, phase } = desk;
    const subject = JSON.stringify([structure?.name, structure?.version, state.reference, phase]);
    if (subject === measured) return;
    list.ariaBusy = true;
    const request = { structure: structure?.name, at: phase };
    const figures = structure ? await desk.feed.ask("measure", request) : {};
    const pair = ([name, text]) => box("", element("dt", {}, name), element("dd", {}, text));
    list.replaceChildren(...Object.entries(figures).map(pair));
    list.ariaBusy = false;
    measured = subject;
  };
  const refresh = latest(measure, (error) => desk.say(error.message));
  desk.on("state choice position", () => {
    errors.hidden = !desk.state.reference;
    errors.ariaPressed = desk.choices.errors;
    key.hidden = errors.hidden || !desk.choices.errors;
    refresh();
  });
  return element("section", {}, list, box("actions", errors), key);
}
