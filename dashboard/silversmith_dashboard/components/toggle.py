"""Rows of buttons of which one is pressed: a choice of values, or the tabs of an area."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import panel_material_ui as pmui

Value = TypeVar("Value")

# The buttons speak for themselves, so the label is left to screen readers.
_HEARD_ONLY = "label { position: absolute !important; clip-path: inset(50%); }"
_BUTTON = {"whiteSpace": "nowrap", "fontSize": 13, "height": 32}
_TAB = {"width": "auto", "px": 1.5, "border": 0, "borderRadius": 0, "color": "text.secondary"}
_TABS = {
    "borderRadius": 0,
    "boxShadow": "inset 0 -1px var(--mui-palette-divider)",
    "overflowX": "auto",
    "&& button": _BUTTON | _TAB,
    "&&& .Mui-selected": {
        "color": "text.primary",
        "backgroundColor": "transparent",
        "boxShadow": "inset 0 -2px var(--mui-palette-primary-main)",
    },
}


def toggle(
    label: str, options: Mapping[Value, str], on_change: Callable[[Value], object], **params: Any
) -> pmui.RadioButtonGroup:
    """Choose one of `options`, which maps values to names. The first is chosen to start with."""
    defaults = {"sizing_mode": "stretch_width", "margin": (4, 10), "sx": {"& button": _BUTTON}}
    widget = pmui.RadioButtonGroup(
        label=label,
        options={name: value for value, name in options.items()},
        height=32,
        size="small",
        stylesheets=[_HEARD_ONLY],
        **defaults | params,
    )
    widget.param.watch(lambda event: on_change(event.new), "value")
    return widget


def tabs(
    label: str, options: Mapping[Value, str], on_change: Callable[[Value], object], **params: Any
) -> pmui.RadioButtonGroup:
    """A `toggle` that chooses what the area below it shows."""
    look = {"variant": "outlined", "sx": _TABS, "margin": (0, 4, 8, 4)}
    return toggle(label, options, on_change, **look | params)
