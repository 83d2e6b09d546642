"""The slice viewer in Jupyter."""

import builtins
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
    _load_panel(_front_end())
    viewer = SliceViewer(None, height=height)
    viewer.show(check_image(image), named)
    return viewer


def _front_end() -> object:
    """Jupyter's name for the page that runs this cell, which a reload changes."""
    shell = getattr(builtins, "get_ipython", lambda: None)()
    return getattr(shell, "parent_header", {}).get("header", {}).get("session")


@cache
def _load_panel(front_end: object) -> None:
    """Give a page Panel's scripts, so that it works offline. They are 6 MB, so only once."""
    pn.extension(inline=True)
