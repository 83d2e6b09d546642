"""The controls for how regions are found."""

from typing import Any

import param

from silversmith.segmentation.settings import PRESET, PRESETS, TREE_SETTINGS
from silversmith.settings import Setting
from silversmith_dashboard.components.controls import control, select
from silversmith_dashboard.components.layout import Part
from silversmith_dashboard.pages.segment.state import TREE_NAMES, Settings

_CUSTOM = "custom"


def smoothing_controls(settings: Settings) -> list[Part]:
    """The presets, and a slider for each setting."""

    def apply(preset: str) -> None:
        settings.param.update(**PRESETS.get(preset, {}))

    def follow(*_: param.parameterized.Event) -> None:
        presets.value = settings.preset() or _CUSTOM

    options = {**PRESET.options, _CUSTOM: "Custom"}
    first = settings.preset() or _CUSTOM
    presets = select(PRESET.label, options, on_change=apply, description=PRESET.help, value=first)
    settings.param.watch(follow, TREE_NAMES)
    sliders: tuple[Setting[Any], ...] = TREE_SETTINGS
    return [presets, *(control(setting, settings) for setting in sliders)]
