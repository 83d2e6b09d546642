// The list of structures: choose, name, colour, hide, find, add and remove them.

import { box, button, element, icon, swatch } from "../dom.js";
import { ICONS } from "./icons.js";

export function structureList(desk) {
  const rows = box("structures");
  const add = button(icon(ICONS.add), "Add a structure (N)", () => addStructure(desk));
  const title = element("h3", {}, "Structures", desk.allows("add_structure") && add);
  desk.on("state choice", () => {
    const { structures } = desk.state;
    while (rows.children.length > structures.length) rows.lastChild.remove();
    structures.forEach(({ name, color }, place) => {
      // A row is rebuilt only when it must be, since it may be typed in or clicked just now.
      const present = rows.children[place];
      if (!present) rows.append(row(desk, name, color));
      else if (present.look !== color + name) present.replaceWith(row(desk, name, color));
      rows.children[place].ariaCurrent = name === desk.structure.name;
      rows.children[place].classList.toggle("off", desk.choices.hidden.includes(name));
    });
  });
  desk.on("rename", () => rows.querySelector("[aria-current=true] [type=text]")?.select());
  return element("section", {}, title, rows);
}

export function addStructure(desk) {
  const { name, color } = desk.state.next;
  desk.editAndChoose({ tool: "add_structure", structure: name, color }, name);
}

function row(desk, name, color) {
  const change = async (changes) => {
    const edit = { tool: "rename_structure", structure: name, name, color, ...changes };
    if (!(await desk.editAndChoose(edit, edit.name))) [field.value, well.value] = [name, color];
  };
  const well = element("input", { type: "color", value: color, ariaLabel: `Colour of ${name}` });
  well.onchange = () => change({ color: well.value });
  const field = element("input", { type: "text", value: name, ariaLabel: `Name of ${name}` });
  field.onchange = () => change({ name: field.value.trim().replace(/\s+/g, " ") });
  field.onkeydown = ({ key }) => {
    if (key === "Enter") choose();
    if (key === "Escape") field.value = name;
    if (key === "Enter" || key === "Escape") desk.board.element.focus();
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
  const choose = () => name === desk.structure.name || desk.choose({ structure: name });
  node.onclick = ({ target }) => target.closest("button") || choose();
  return Object.assign(node, { look: color + name });
}
