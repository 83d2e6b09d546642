// Everything that a key or a button does besides the tools, in one table for keys, buttons and help.

import { addStructure } from "./structures.js";

/** Each command is {name, keys, run}, with `button` if the side panel offers it under that text. */
export function commandsOf(desk, { toolbox, layouts, showHelp }) {
  const { board } = desk;
  const solid = desk.setup.geometry.planes.length > 1;
  const toggle = (choice) => () => desk.choose({ [choice]: !desk.choices[choice] });
  const edit = (tool, details = () => ({ at: desk.phase })) => ({
    needs: tool,
    run: () => desk.edit({ tool, ...details() }),
  });
  // On its way to a button the pointer crosses other panes, which are not meant.
  const meant = () => (board.current.pointer ? board.current : board.pressed);
  const inSlice = () => {
    const { plane, frame } = meant();
    return { plane: [plane.rows, plane.columns], at: frame.index };
  };
  const alongView = () => ({ axis: meant().plane.normal, at: desk.phase });
  const chooseStructure = ({ key }) => {
    const structure = desk.state.structures[key - 1];
    if (structure) desk.choose({ structure: structure.name });
  };
  const resize = (steps) => () => board.tool.wheel?.(board.current, steps);

  const commands = [
    ...toolbox.entries.map(({ id, name, key }) => ({
      name,
      keys: [key],
      run: () => toolbox.pick(id),
    })),
    { name: "Parent region, or a larger brush", keys: ["]", "."], run: resize(1) },
    { name: "Child region, or a smaller brush", keys: ["[", ","], run: resize(-1) },
    { name: "Undo", keys: ["ctrl+z", "z"], run: () => history(desk, "undo") },
    { name: "Redo", keys: ["ctrl+y", "ctrl+shift+z", "y"], run: () => history(desk, "redo") },
    { name: "Fill holes", button: "Fill holes", keys: ["h"], ...edit("fill_holes") },
    solid && {
      name: "Fill holes in this slice",
      button: "Fill in slice",
      keys: ["shift+h"],
      ...edit("fill_holes", inSlice),
    },
    { name: "Keep the largest part", button: "Keep largest", keys: ["k"], ...edit("keep_largest") },
    solid && {
      name: "Interpolate between drawn slices",
      button: "Interpolate",
      keys: ["i"],
      ...edit("interpolate", alongView),
    },
    { name: "Clear the structure", button: "Clear", keys: [], ...edit("clear") },
    { name: "Add a structure", keys: ["n"], needs: "add_structure", run: () => addStructure(desk) },
    {
      name: "Rename the structure",
      keys: ["f2"],
      needs: "rename_structure",
      run: () => desk.emit("rename"),
    },
    { name: "Choose a structure", keys: [..."123456789"], shown: "1 to 9", run: chooseStructure },
    { name: "Hide or show the masks", keys: ["m"], run: toggle("masks") },
    { name: "Fill or outline", keys: ["o"], run: toggle("fill") },
    {
      name: "Colour the regions over the image",
      keys: ["g"],
      needs: "region",
      run: toggle("tint"),
    },
    { name: "Lasso regions", keys: ["q"], needs: "region", run: toggle("lasso") },
    { name: "Errors against the reference", keys: ["d"], needs: "compare", run: toggle("errors") },
    { name: "One large view, and back", keys: ["s"], run: () => layouts.toggleLarge() },
    { name: "Next layout", keys: ["x"], run: () => layouts.nextLayout() },
    solid && { name: "Next plane", keys: ["a"], run: () => layouts.nextPlane() },
    { name: "This sheet", keys: ["?"], run: showHelp },
  ];
  return commands.filter((command) => command && (!command.needs || desk.allows(command.needs)));
}

export function history(desk, tool) {
  const possible = tool === "undo" ? desk.state.canUndo : desk.state.canRedo;
  if (possible || desk.edits.unsaved) desk.edit({ tool, structure: undefined });
}

/** A key press as the table names it. Shift counts only with letters, as it is part of "?". */
export function chord(event) {
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const shift = event.shiftKey && /^[a-z]$/i.test(event.key);
  return `${control ? "ctrl+" : ""}${shift ? "shift+" : ""}${event.key.toLowerCase()}`;
}
