"""Buttons of one size and style."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import panel as pn
import panel_material_ui as pmui

Kind = Literal["primary", "plain", "quiet", "danger"]

_LOOKS = {
    "primary": {"variant": "contained", "color": "primary"},
    "plain": {"variant": "outlined", "color": "primary"},
    "quiet": {"variant": "text", "color": "primary"},
    "danger": {"variant": "outlined", "color": "error"},
}


def button(
    label: str, clicked: Callable[[], object], *, kind: Kind = "plain", **params: Any
) -> pmui.Button:
    """A button that fills its column, unless it has a ``width`` or ``sizing_mode="fixed"``.

    `params` are those of the Material button, such as ``icon`` and ``disabled``. A browser can
    press a disabled button, so `clicked` has to check what it is about to do.
    """
    return _button(label, kind, on_click=lambda _: clicked(), **params)


def link_button(label: str, url: str, *, kind: Kind = "primary", **params: Any) -> pmui.Button:
    """A button that opens a URL, such as ``session.page_url("data")``."""
    return _button(label, kind, href=url, **{"sizing_mode": "fixed"} | params)


def item_actions(actions: Mapping[str, Callable[[], object]]) -> pn.Row:
    """The quiet row below a chosen item: New, Rename and the like. Delete is red."""
    buttons = (
        button(
            label, act, kind="quiet", color="error" if label == "Delete" else "primary", margin=0
        )
        for label, act in actions.items()
    )
    return pn.Row(*buttons, sizing_mode="stretch_width", margin=(0, 10))


def _button(label: str, kind: Kind, **params: Any) -> pmui.Button:
    sizing = "fixed" if "width" in params else "stretch_width"
    defaults = {"sizing_mode": sizing, "height": 32, "margin": (4, 10), "disable_elevation": True}
    params = defaults | _LOOKS[kind] | params
    if params["sizing_mode"] == "fixed" and "width" not in params:
        params |= {"sizing_mode": None, "width": None}
    return pmui.Button(label=label, sx={"whiteSpace": "nowrap", "fontSize": 13}, **params)
