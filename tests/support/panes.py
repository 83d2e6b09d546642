"""Real pointer input on the slice viewer's panes, given in voxels."""

import json
import re
from contextlib import contextmanager

from playwright.sync_api import expect

_ON_PAGE = """(pane, voxels) => {
  const { left, top } = pane.stage.getBoundingClientRect();
  return voxels.map(([row, column]) => pane.toScreen({ row, column }))
    .map(({ x, y }) => [left + x, top + y]);
}"""
_COLOR = """(pane, [row, column]) => {
  const { x, y } = pane.toScreen({ row, column });
  return [...pane.paper.getImageData(x, y, 1, 1).data.slice(0, 3)];
}"""


class Pane:
    """The `nth` pane on a page. A voxel is (row, column): indices along the slice's two dims."""

    def __init__(self, page, nth=0):
        self.page = page
        self.element = page.locator("slice-pane").nth(nth)
        expect(self.element).to_have_attribute("data-index", re.compile("{"))

    @property
    def index(self):
        return json.loads(self.element.get_attribute("data-index"))

    def expect_index(self, **index):
        text = json.dumps(index, separators=(",", ":"))
        expect(self.element).to_have_attribute("data-index", text)

    def go_to(self, **index):
        self.element.evaluate("(pane, index) => pane.scene.moveTo(index)", index)
        self.element.evaluate("(pane) => pane.scene.refresh()")

    def points(self, *voxels):
        """Where voxels lie on the page, once no closing menu covers them."""
        expect(self.page.locator(".MuiModal-root")).to_have_count(0)
        return self.element.evaluate(_ON_PAGE, [list(map(float, voxel)) for voxel in voxels])

    def color(self, voxel):
        """The red, green and blue that are drawn at a voxel."""
        return tuple(self.element.evaluate(_COLOR, list(voxel)))

    def hover(self, voxel):
        self.page.mouse.move(*self.points(voxel)[0])

    def click(self, *voxels, key=None):
        with self.holding(key):
            for point in self.points(*voxels):
                self.page.mouse.click(*point)

    def drag(self, *voxels, key=None, button="left"):
        first, *others = self.points(*voxels)
        with self.holding(key):
            self.page.mouse.move(*first)
            self.page.mouse.down(button=button)
            for point in others:
                self.page.mouse.move(*point)
            self.page.mouse.up(button=button)

    def wheel(self, voxel, notches, key=None):
        """Turn the wheel away from the user, or with negative `notches` towards them."""
        self.hover(voxel)
        with self.holding(key):
            for _ in range(abs(notches)):
                self.page.mouse.wheel(0, -100 if notches > 0 else 100)

    @contextmanager
    def holding(self, key):
        if key:
            self.page.keyboard.down(key)
        yield
        if key:
            self.page.keyboard.up(key)
