// Draws components/table.py. Everything is set as text, never as markup.

import { add, box, element } from "silversmith/dom.js";

const ROWS_AT_A_TIME = 200;
const collator = new Intl.Collator(undefined, { numeric: true });

// One number of decimals for a whole column, so that its digits line up.
function formatOf(values) {
  const numbers = values.filter((value) => typeof value === "number");
  if (numbers.length === 0) return null;
  if (numbers.every(Number.isInteger)) return String;
  const largest = numbers.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (largest < 0.01) return (value) => value.toPrecision(3);
  const decimals = largest < 10 ? 3 : largest < 100 ? 2 : 1;
  return (value) => value.toFixed(decimals);
}

function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  const numeric = typeof a === "number" && typeof b === "number";
  return direction * (numeric ? a - b : collator.compare(a, b));
}

export function render({ model }) {
  const scroller = box("scroller");
  let sorted = { column: null, direction: 1 };
  let shown = ROWS_AT_A_TIME;

  function drawHead(table, formats) {
    const line = table.createTHead().insertRow();
    model.content.headings.forEach((heading, column) => {
      const cell = add(line, "th", { scope: "col", className: formats[column] ? "number" : "" });
      const current = sorted.column === column;
      if (current) cell.ariaSort = sorted.direction > 0 ? "ascending" : "descending";
      add(cell, "button", { textContent: heading }).onclick = () => {
        sorted = { column, direction: current ? -sorted.direction : 1 };
        draw();
        scroller.querySelectorAll("th button")[column].focus();
      };
    });
    if (model.content.actions.some((labels) => labels.length)) add(line, "th");
  }

  function drawRow(line, row, formats) {
    const { rows, actions, selectable, version } = model.content;
    line.dataset.row = row;
    rows[row].forEach((value, column) => {
      const textContent = typeof value === "number" ? formats[column](value) : (value ?? "–");
      add(line, "td", { textContent, className: formats[column] ? "number" : "" });
    });
    if (selectable) {
      line.tabIndex = 0;
      line.onclick = () => model.send_msg({ version, row });
      line.onkeydown = ({ key, target }) => {
        if (key === "Enter" && target === line) line.click();
      };
    }
    if (actions[row].length === 0) return;
    const cell = add(line, "td", { className: "actions" });
    for (const action of actions[row]) {
      const className = action.startsWith("Delete") ? "danger" : "";
      add(cell, "button", { textContent: action, className }).onclick = (event) => {
        event.stopPropagation();
        model.send_msg({ version, row, action });
      };
    }
  }

  function draw() {
    const { headings, rows, empty } = model.content;
    const formats = headings.map((_, column) => formatOf(rows.map((row) => row[column])));
    const order = [...rows.keys()];
    if (sorted.column >= headings.length) sorted.column = null;
    const { column, direction } = sorted;
    if (column !== null) order.sort((a, b) => compare(rows[a][column], rows[b][column], direction));
    const table = element("table");
    if (rows.length) drawHead(table, formats);
    const body = table.createTBody();
    for (const row of order.slice(0, shown)) drawRow(body.insertRow(), row, formats);
    const focused = scroller.querySelector("tbody tr:focus-within")?.sectionRowIndex;
    scroller.replaceChildren(table);
    // Whoever works from the keyboard keeps their place when the rows change.
    if (focused !== undefined) {
      const line = body.rows[Math.min(focused, body.rows.length - 1)];
      if (line && !model.content.selectable) line.tabIndex = -1;
      line?.focus({ preventScroll: true });
    }
    if (rows.length === 0) add(scroller, "p", { textContent: empty });
    if (rows.length > shown) {
      const textContent = `Show more (${rows.length - shown} left)`;
      add(scroller, "button", { textContent, className: "more" }).onclick = () => {
        shown *= 2;
        draw();
      };
    }
    mark();
  }

  function mark() {
    for (const line of scroller.querySelectorAll("tbody tr")) {
      line.classList.toggle("selected", Number(line.dataset.row) === model.selected);
    }
  }

  model.on("content", draw);
  model.on("selected", mark);
  draw();
  return scroller;
}
