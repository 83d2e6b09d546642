// Draws the grid of readers by trials that pages/studies/grid.py describes.

import { element } from "silversmith/dom.js";

const KEY = {
  done: "Done",
  submitted: "Answering questions",
  reading: "Being read",
  paused: "Paused",
  ahead: "Still to do",
  "ahead practice": "Practice",
};

function row({ id, pseudonym, sessions }, model) {
  let count = 0;
  const cell = ([status, practice]) => {
    const position = count++;
    const title = `${pseudonym}, trial ${position + 1}: ${status}`;
    return element("button", {
      id: `trial-${id}-${position}`,
      className: `cell ${status} ${practice ? "practice" : ""}`,
      title,
      onclick: () => model.send_msg({ reader: id, position }),
    });
  };
  const session = ({ method, trials }) =>
    element("td", {}, element("small", {}, method), element("div", {}, ...trials.map(cell)));
  return element("tr", {}, element("th", { scope: "row" }, pseudonym), ...sessions.map(session));
}

function key() {
  const entry = ([className, name]) =>
    element("span", {}, element("i", { className: `cell ${className}` }), name);
  return element("p", {}, ...Object.entries(KEY).map(entry), "Click a trial for details.");
}

export function render({ model }) {
  const root = element("div", {});
  const draw = () => {
    const focused = root.getRootNode().activeElement?.id;
    const rows = model.rows.map((reader) => row(reader, model));
    const empty = element("p", {}, "Each reader's trials appear here, as they go through them.");
    root.replaceChildren(...(rows.length ? [element("table", {}, ...rows), key()] : [empty]));
    if (focused) root.querySelector(`#${focused}`)?.focus({ preventScroll: true });
  };
  model.on("rows", draw);
  draw();
  return root;
}
