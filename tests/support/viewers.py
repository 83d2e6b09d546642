"""Pages with slice viewers on them, and the images that they show."""

import numpy as np
import panel as pn

import silversmith as ss
from silversmith.grid import Grid
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import page_layout
from silversmith_dashboard.components.slice_viewer import Mark, Overlay, SliceViewer
from silversmith_dashboard.components.slices import LazyImage
from silversmith_dashboard.components.text import text
from silversmith_dashboard.notebook import view

SPACING = {"z": 3.0, "y": 1.0, "x": 0.5}
MARKUP = "<img src=x onerror=alert(1)>"


def ramp():
    """A 4D image whose value spells its voxel's index: tzzyyxx."""
    t, z, y, x = np.indices((3, 12, 60, 64), dtype=np.int32)
    return ss.as_image(t * 10**6 + z * 10**4 + y * 100 + x, "tzyx", spacing=SPACING)


def block(image):
    mask = image.copy(data=np.zeros(image.shape, bool))
    mask[..., 4:9, 10:20, 30:50] = True
    return mask


def as_in_a_notebook(session):
    """Without a session, as a notebook has none."""
    image = ramp()
    return view(image, {"Block": block(image)})


def build(session):
    image, said = ramp(), text()
    left, right = SliceViewer(session), SliceViewer(session)
    left.link(right)
    left.show(image, [Overlay(block(image), MARKUP, color="#ff0000")])
    right.show(LazyImage(Grid.of(image), lambda index: -image.isel(index).values))

    def mark(square):
        said.object = f"square {square}"
        left.set_marks([Mark(square, "interior")])

    def show_colour():
        values = np.zeros((30, 30, 3), np.uint8)
        values[:, :15], values[:, 15:] = (200, 30, 10), (5, 60, 220)
        left.show(ss.as_image(values, "yxc"))
        right.show(None)

    left.on_square(mark)
    left.on_polygon(lambda drawn: setattr(said, "object", f"{drawn.vertices.round().tolist()}"))
    controls = [
        button("Squares", lambda: left.param.update(tool="square")),
        button("Polygons", lambda: left.param.update(tool="polygon")),
        button("First slice", lambda: left.go_to({"z": 0})),
        button("Zoom", lambda: left.zoom_to({"y": slice(10, 20), "x": slice(30, 50)})),
        button("Colour", show_colour),
        said,
    ]
    return page_layout(controls, pn.Row(left, right, sizing_mode="stretch_both"))
