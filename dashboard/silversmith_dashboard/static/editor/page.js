// The Segment page: binds an editor to the Panel model, with the page's controls round its panel.

import { box } from "../viewer/dom.js";
import { mount } from "./editor.js";

const REPORT_AFTER_MS = 200;

export function render({ model, view }) {
  const [panel, frame] = [box(""), box("frame")];
  const column = box("column", model.get_child("above"), panel, model.get_child("below"));
  let [editor, lifetime, report] = [null, null, null];

  const open = () => {
    lifetime?.abort();
    lifetime = new AbortController();
    if (!model.feed) return;
    const crop = (region) => model.send_msg({ crop: region });
    editor = mount({ feed: model.feed, setup: model.setup, crop, signal: lifetime.signal });
    const { desk } = editor;
    desk.on("depth", () => {
      clearTimeout(report);
      report = setTimeout(() => (model.depth = desk.cut.depth), REPORT_AFTER_MS);
    });
    panel.replaceChildren(editor.side);
    frame.replaceChildren(editor);
  };

  // The page reloads itself once the server is back, and unsaved edits are then sent again.
  view.model.document.on_event("connection_lost", () => editor && (editor.guarded = false));
  model.on("feed", open);
  model.on("pulse", () => editor?.desk.reload());
  model.on("remove", () => lifetime.abort());
  open();
  return box("segment-page", column, frame);
}
