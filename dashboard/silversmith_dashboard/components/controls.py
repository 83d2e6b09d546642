"""Controls that derive their name, default and bounds from the core's settings."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import panel_material_ui as pmui
import param
from panel_material_ui.widgets.base import MaterialWidget

from silversmith.errors import InputError
from silversmith.settings import Choice, Flag, Integer, Number, Setting

Value = TypeVar("Value")

# Material draws late. Without their height, fields would move a button from under the pointer.
_FIELD = {"sizing_mode": "stretch_width", "size": "small", "margin": (7, 10), "min_height": 32}
# Material places the label of an empty field for a taller one than ours.
_LABEL = {"&& label[data-shrink=false]": {"transform": "translate(14px, 6px)"}}
_INPUT = {**_LABEL, "& input": {"padding": "6px 14px"}}
_LIST = {**_FIELD, "sx": _LABEL}
# The buttons for one more and one less have no names, and crowd a narrow field.
_NUMBER = {
    **_FIELD,
    "format": "0.[000000]",
    "sx": {**_INPUT, "& .MuiInputAdornment-root": {"display": "none"}},
}
_SLIDER = {**_FIELD, "margin": (3, 16, 0, 10), "tooltips": False, "min_height": 47}
_LONGEST_SLIDER = 1000
_STOPS_PER_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


class Select(pmui.Select):
    """Material's list, with three faults mended.

    It takes an option named "2" for the one whose value is 2, it starts blank at None, and it
    crashes on an option that was renamed or removed while it was being chosen.
    """

    def __init__(self, **params: Any) -> None:
        super().__init__(**_LIST | params)  # type: ignore[no-untyped-call]

    @property
    def unicode_values(self) -> list[str]:
        return list(self.labels)

    def _init_params(self) -> dict[str, Any]:
        return super()._init_params() | ({"value": self.value} if self.options else {})

    def _process_property_change(self, props: dict[str, Any]) -> dict[str, Any]:
        if props.get("value") and props["value"] not in self.labels:
            raise InputError(f"The list under “{self.label}” has just changed. Choose again.")
        return super()._process_property_change(props)


def control(
    setting: Setting[Value],
    state: param.Parameterized | None = None,
    *,
    on_change: Callable[[Value], object] | None = None,
    **params: Any,
) -> MaterialWidget:
    """The slider, list or switch for a setting.

    A value from the browser passes ``setting.check`` before it reaches `state` or `on_change`.

    Parameters
    ----------
    state : param.Parameterized, optional
        Its parameter with the setting's name is kept equal to the control, in both directions.
    **params
        Those of the widget, such as ``value`` or ``label``.
    """
    value = getattr(state, setting.name) if state else params.pop("value", setting.default)
    widget = _widget(setting, value, params)

    def changed(event: param.parameterized.Event) -> None:
        try:
            checked = replace(setting, name=setting.label).check(event.new)
        except InputError:
            widget.value = event.old
            raise
        if state is not None and getattr(state, setting.name) != checked:
            setattr(state, setting.name, checked)
        if on_change is not None:
            on_change(checked)

    widget.param.watch(changed, "value")
    if state is not None:
        state.param.watch(lambda event: _put(widget, event.new), setting.name)
    return widget


def _widget(setting: Setting[Any], value: Any, params: dict[str, Any]) -> MaterialWidget:
    unit = getattr(setting, "unit", "")
    label = " ".join(filter(None, [setting.label, setting.symbol, unit and f"({unit})"]))
    common: dict[str, Any] = {"label": label, "description": setting.help, "value": value}
    match setting:
        case Number(logarithmic=True):
            options = _labelled([*_logarithmic_stops(setting), value])
            return pmui.DiscreteSlider(options=options, **_SLIDER | common | params)
        case Number():
            bounds = {"start": setting.minimum, "end": setting.maximum, "step": setting.step}
            return pmui.FloatSlider(format="0.[0000]", **bounds | _SLIDER | common | params)
        case Integer():
            bounds = {"start": setting.minimum, "end": setting.maximum}
            if setting.maximum - setting.minimum > _LONGEST_SLIDER:
                return number_input(whole=True, **{**bounds, **common, **params})
            return pmui.IntSlider(**bounds | _SLIDER | common | params)
        case Choice():
            options = {name: option for option, name in setting.options.items()}
            return Select(options=options, **common | params)
        case Flag():
            return pmui.Switch(
                **_FIELD | {"margin": (3, 10, 3, 16), "min_height": 24} | common | params
            )
    raise TypeError(f"There is no control for a {type(setting).__name__}.")


def _put(widget: MaterialWidget, value: Any) -> None:
    if isinstance(widget, pmui.DiscreteSlider) and value not in widget.values:
        widget.options = _labelled([*widget.values, value])
    widget.value = value


def _logarithmic_stops(setting: Number) -> list[float]:
    """Round values between the bounds. A minimum of zero is followed by the setting's step."""
    lowest = setting.minimum or setting.step
    decades = range(int(np.floor(np.log10(lowest))), int(np.log10(setting.maximum)) + 1)
    stops = (float(f"{stop}e{decade}") for decade in decades for stop in _STOPS_PER_DECADE)
    inside = [stop for stop in stops if lowest <= stop <= setting.maximum]
    return [setting.minimum, *inside, setting.default, setting.maximum]


def _labelled(values: list[float]) -> dict[str, float]:
    return {f"{value:g}": value for value in sorted(values)}


def text_input(
    label: str, *, on_enter: Callable[[], object] | None = None, **params: Any
) -> pmui.TextInput:
    """A field for one line of text."""
    widget = pmui.TextInput(label=label, **_FIELD | {"sx": _INPUT} | params)
    if on_enter is not None:
        call_on_enter(widget, on_enter)
    return widget


def call_on_enter(widget: pmui.TextInput, act: Callable[[], object]) -> None:
    """Call `act` when Enter is pressed, but not before the value, which the browser sends later."""
    pressed = False

    def follow(event: param.parameterized.Event) -> None:
        nonlocal pressed
        pressed |= event.name == "enter_pressed"
        if pressed and widget.value == widget.value_input:
            pressed = False
            act()

    widget.param.watch(follow, ["enter_pressed", "value"])


def number_input(label: str, *, whole: bool = False, **params: Any) -> MaterialWidget:
    """A field for a number, which the arrow keys also step."""
    return (pmui.IntInput if whole else pmui.FloatInput)(label=label, **_NUMBER | params)


def select(
    label: str,
    options: Mapping[Value, str] | None = None,
    *,
    on_change: Callable[[Value], object] | None = None,
    **params: Any,
) -> Select:
    """A list to choose one of `options` from, which maps values to names. Names may repeat."""
    widget = Select(label=label, options=distinct_names(options or {}), **params)
    if on_change is not None:
        widget.param.watch(lambda event: on_change(event.new), "value")
    return widget


def distinct_names(options: Mapping[Value, str]) -> dict[str, Value]:
    """Turn values with their names into the ``options`` of a widget, numbering repeated names."""
    named: dict[str, Value] = {}
    copies: dict[str, int] = {}
    for value, name in options.items():
        shown = name
        while shown in named:
            copies[name] = copies.get(name, 1) + 1
            shown = f"{name} ({copies[name]})"
        named[shown] = value
    return named
