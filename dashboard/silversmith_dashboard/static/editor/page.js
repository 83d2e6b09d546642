// The Segment page: binds an editor to the Panel model, with the page's controls round its panel.

import { box } from "../dom.js";
import { mount } from "./editor.js";

export function render({ model, view }) {
  const [panel, frame] = [box(""), box("frame")];
  const column = box("column", model.get_child("above"), panel, model.get_child("below"));
  let [editor, lifetime] = [null, null];

  const open = () => {
    lifetime?.abort();
    lifetime = new AbortController();
    editor = null;
    for (const holder of [panel, frame]) holder.replaceChildren();
    if (!model.backend) return;
    const crop = (region) => model.send_msg({ crop: region });
    editor = mount({ ...model.backend, crop, signal: lifetime.signal });
    const { desk } = editor;
    // The page needs the depth only once someone turns to its controls.
    column.onpointerenter = column.onkeydown = () => (model.depth = desk.cut.depth);
    panel.replaceChildren(editor.side);
    frame.replaceChildren(editor);
  };

  // The page reloads itself once the server is back, and unsaved edits are then sent again.
  view.model.document.on_event("connection_lost", () => editor && (editor.guarded = false));
  model.on("backend", open);
  model.on("pulse", () => editor?.desk.reload());
  model.on("remove", () => lifetime.abort());
  open();
  return box("segment-page", column, frame);
}
