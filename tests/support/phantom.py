"""A chest CT of any size, and pages that show it in the slice viewer and in HoloViews."""

import holoviews as hv
import numpy as np
import panel as pn

import silversmith as ss
from silversmith import samples
from silversmith_dashboard.components.slice_viewer import Overlay, SliceViewer


def chest(slices, side):
    """The sample CT, interpolated to a size, with a scanner's noise."""
    values = samples.chest().image.values.astype(np.float32)
    shape = slices, side, side
    weights = [
        np.maximum(1 - np.abs(np.linspace(0, old - 1, new)[:, None] - np.arange(old)), 0)
        for old, new in zip(values.shape, shape, strict=True)
    ]
    depth, rows, columns = (each.astype(np.float32) for each in weights)
    rng, scan = np.random.default_rng(0), np.empty(shape, np.int16)
    for z, plane in enumerate(np.tensordot(depth, values, 1)):
        scan[z] = rows @ plane @ columns.T + 15 * rng.standard_normal(shape[1:], np.float32)
    return ss.as_image(scan, "zyx", spacing={"z": 340 / slices, "y": 390 / side, "x": 390 / side})


def _layers():
    image = chest(48, 512)
    return image, (image < -500) & (image > -900), image > 200


def in_viewer(session):
    image, lung, bone = _layers()
    viewer = SliceViewer(session)
    viewer.show(image, [Overlay(lung, "Lung"), Overlay(bone, "Bone")])
    return viewer


def in_dynamic_map(session):
    hv.extension("bokeh")
    image, lung, bone = (layer.values for layer in _layers())
    slider = pn.widgets.IntSlider(name="slice", end=len(image) - 1)

    def draw(z):
        grey = hv.Image(image[z]).opts(cmap="gray", clim=(-1000, 500), width=700, height=660)
        masks = (
            hv.Image(mask[z].view(np.uint8)).opts(cmap=["#00000000", color], clim=(0, 1))
            for mask, color in ((lung, "#0072b259"), (bone, "#e69f0059"))
        )
        return hv.Overlay([grey, *masks])

    return pn.Column(slider, hv.DynamicMap(pn.bind(draw, slider)))
