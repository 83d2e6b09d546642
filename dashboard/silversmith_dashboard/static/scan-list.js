// Draws pages/data/scan_list.py. Everything is set as text, never as markup.

import { add } from "silversmith/dom.js";

const FILTER_FROM = 8;

export function render({ model }) {
  const whole = document.createElement("div");
  const filter = add(whole, "input", { type: "search", placeholder: "Filter by name" });
  const list = add(whole, "ul", { ariaLabel: "Scans" });
  filter.ariaLabel = filter.placeholder;

  function drawRow(parent, { id, name, about, parts = [] }) {
    const item = add(parent, "li");
    const button = add(item, "button", { title: name, value: id });
    button.onclick = () => model.send_msg(id);
    add(button, "img", { loading: "lazy", alt: "", src: model.thumbnails + id });
    add(button, "strong", { textContent: name });
    add(button, "span", { textContent: about });
    const nested = add(item, "ul");
    for (const part of parts) drawRow(nested, part);
  }

  function draw() {
    const wanted = filter.value.toLowerCase();
    const matches = ({ name, parts = [] }) =>
      name.toLowerCase().includes(wanted) || parts.some(matches);
    filter.hidden = model.rows.length < FILTER_FROM && !wanted;
    list.replaceChildren();
    for (const row of model.rows.filter(matches)) drawRow(list, row);
    mark();
  }

  function mark() {
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const chosen = list.querySelector(`[value="${model.chosen}"]`);
    chosen?.setAttribute("aria-current", "true");
    chosen?.scrollIntoView({ block: "nearest" });
  }

  filter.oninput = draw;
  model.on("rows", draw);
  model.on("chosen", mark);
  draw();
  return whole;
}
