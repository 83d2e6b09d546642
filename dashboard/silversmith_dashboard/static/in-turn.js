// Holds the server's changes back while Bokeh builds the views of new parts.
//
// Building waits for each component's script. Bokeh 3.9 goes on applying changes meanwhile, so a
// half-built view misses them, and a layout that changes again builds its parts a second time.

const { LayoutDOMView } = globalThis.Bokeh.require("models/layouts/layout_dom");
const { ClientSession } = globalThis.Bokeh.require("client/session");
const { build_child_views: build } = LayoutDOMView.prototype;
const { handle } = ClientSession.prototype;

const held = [];
let building = 0;

function release() {
  while (!building && held.length) held.shift()();
}

LayoutDOMView.prototype.build_child_views = async function () {
  building += 1;
  try {
    return await build.call(this);
  } finally {
    building -= 1;
    // Not at once: the layout has yet to draw what it built.
    if (!building) setTimeout(release);
  }
};

ClientSession.prototype.handle = function (message) {
  held.push(() => handle.call(this, message));
  release();
};
