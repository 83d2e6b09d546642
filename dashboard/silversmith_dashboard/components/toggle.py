"""A row of buttons of which one is pressed: for tools, and for the tabs of a page."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import panel_material_ui as pmui

Value = TypeVar("Value")

# The buttons speak for themselves, so the label is left to screen readers.
_HEARD_ONLY = "label { position: absolute !important; clip-path: inset(50%); }"


def toggle(
    label: str, options: Mapping[Value, str], on_change: Callable[[Value], object], **params: Any
) -> pmui.RadioButtonGroup:
    """Choose one of `options`, which maps values to names. The first is chosen to start with."""
    defaults = {"sizing_mode": "stretch_width", "margin": (4, 10), "height": 32, "size": "small"}
    widget = pmui.RadioButtonGroup(
        label=label,
        options={name: value for value, name in options.items()},
        sx={"& button": {"whiteSpace": "nowrap", "fontSize": 13, "height": 32}},
        stylesheets=[_HEARD_ONLY],
        **defaults | params,
    )
    widget.param.watch(lambda event: on_change(event.new), "value")
    return widget
