// The list of structures: choose, name, colour, hide, find, add and remove them.

import { box, button, element, icon, swatch } from "../viewer/dom.js";
import { ICONS } from "./icons.js";

export function structureList(desk) {
  const rows = box("structures");
  const add = button(icon(ICONS.add), "Add a structure (N)", () => addStructure(desk));
  const title = element("h3", {}, "Structures", desk.allows("add_structure") && add);
  let shown = "";
  desk.on("state choice", () => {
    const { structures } = desk.state;
    // Rows are rebuilt only when they must be, or a name could not be typed in peace.
    const looks = JSON.stringify(structures.map(({ name, color }) => [name, color]));
    if (looks !== shown) rows.replaceChildren(...structures.map((one) => row(desk, one)));
    shown = looks;
    structures.forEach(({ name }, i) => {
      rows.children[i].ariaCurrent = name === desk.structure.name;
      rows.children[i].classList.toggle("off", desk.choices.hidden.includes(name));
    });
  });
  return element("section", {}, title, rows);
}

export async function addStructure(desk) {
  const { name, color } = desk.state.next;
  if (await desk.edit({ tool: "add_structure", structure: name, color })) {
    desk.choose({ structure: name });
  }
}

function row(desk, { name, color }) {
  const change = async (changes) => {
    const edit = { tool: "rename_structure", structure: name, name, color, ...changes };
    if (await desk.edit(edit)) desk.choose({ structure: edit.name });
    else field.value = name;
  };
  const well = element("input", { type: "color", value: color, ariaLabel: `Colour of ${name}` });
  well.onchange = () => change({ color: well.value });
  const field = element("input", { type: "text", value: name, ariaLabel: `Name of ${name}` });
  field.onchange = () => change({ name: field.value.trim() });
  field.onkeydown = ({ key }) => {
    if (key === "Enter") desk.board.element.focus();
  };
  // The first click on a row only chooses it, and leaves the keys to the shortcuts.
  field.onmousedown = (event) => {
    if (name !== desk.structure.name) event.preventDefault();
  };

  const toggle = () => {
    const { hidden } = desk.choices;
    const others = hidden.filter((other) => other !== name);
    desk.choose({ hidden: hidden.includes(name) ? others : [...others, name] });
  };
  const remove = () => desk.edit({ tool: "remove_structure", structure: name });
  const node = box(
    "structure",
    ...(desk.allows("rename_structure") ? [well, field] : [swatch(color), box("name", name)]),
    button(icon(ICONS.target), `Go to ${name}`, () => desk.goTo(name)),
    button(icon(ICONS.eye), `Show or hide ${name}`, toggle),
    desk.allows("remove_structure") && button(icon(ICONS.remove), `Remove ${name}`, remove),
  );
  node.onclick = ({ target }) => target.closest("button") || desk.choose({ structure: name });
  return node;
}
