"""The slice viewer in Jupyter."""

from collections.abc import Mapping
from functools import cache

import panel as pn
import xarray as xr

from silversmith.image import check_image, subject
from silversmith_dashboard.components.slice_viewer import Overlay, SliceViewer


def view(
    image: xr.DataArray,
    *overlays: xr.DataArray | Mapping[str, xr.DataArray],
    height: int = 520,
) -> SliceViewer:
    """Show an image with masks, labels or probabilities over it, as a cell's result.

    Slices are sent as they are looked at, so the viewer needs a running kernel.

    Parameters
    ----------
    overlays
        Arrays on the image's grid, or dicts of them by the names to show.
    height
        In pixels.
    """
    named: list[Overlay] = []
    for each in overlays:
        if isinstance(each, xr.DataArray):
            named.append(Overlay(each, subject(each, f"Overlay {len(named) + 1}")))
        else:
            named += [Overlay(array, name) for name, array in each.items()]
    _load_panel()
    viewer = SliceViewer(None, height=height)
    viewer.show(check_image(image), named)
    return viewer


@cache
def _load_panel() -> None:
    """Put Panel's scripts into the notebook, so that it works offline. They are 6 MB, so once."""
    pn.extension(inline=True)
