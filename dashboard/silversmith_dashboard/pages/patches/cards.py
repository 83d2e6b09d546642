"""How each kind of item in a library is pictured."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from silversmith.image import as_image, as_mask
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, Picture, picture
from silversmith.synthesis.library import Item
from silversmith.synthesis.patches import Patch
from silversmith.synthesis.samples import Sample
from silversmith.synthesis.strips import Strip
from silversmith.workspace.libraries import Entry
from silversmith_dashboard.components.gallery import Card

COLORS = {"interior": palette.RESULT, "exterior": palette.TRUTH, "outline": palette.color(2)}

_WIDTH = 228
_TILE = (_WIDTH - 8) // 3
_drawn: WeakKeyDictionary[Item, Card] = WeakKeyDictionary()


def cards_of(entries: list[Entry]) -> list[Card]:
    """Patches, strips and samples, each kind newest first. A card's key is its entry."""
    ordered = sorted(entries, key=lambda e: ((Patch, Strip, Sample).index(type(e.item)), -e.id))
    _drawn.update({each.item: _card(each.item) for each in entries if each.item not in _drawn})
    return [replace(_drawn[entry.item], key=entry) for entry in ordered]


def _card(item: Item) -> Card:
    place = ", ".join(f"{dim} {index}" for dim, index in item.position.items())
    source = " at ".join(filter(None, [item.source, place]))
    if isinstance(item, Sample):
        return Card(None, [_outlined(item)], "Outlined sample", source, color=COLORS["outline"])
    text = f"Mean {', '.join(f'{value:.4g}' for value in item.mean)}\n{source}"
    if isinstance(item, Strip):
        title = f"Strip, {item.h_out} px out and {item.h_in} px in"
        unrolled = _picture(item.pixels, "unrolled, outside on top", size=_WIDTH)
        return Card(None, [unrolled], title, text, color=COLORS["outline"])
    title = f"{item.tissue.capitalize()}, {' × '.join(map(str, item.pixels.shape[:2]))}"
    return Card(None, _spectra(item), title, text, color=COLORS[item.tissue])


def _spectra(patch: Patch) -> list[Picture]:
    return [
        _picture(patch.pixels, "patch"),
        _picture(np.log1p(patch.amplitude.mean(axis=-1)), "amplitude"),
        _picture(np.abs(patch.phase[..., 0]), "phase", window=(0, np.pi)),
    ]


def _outlined(sample: Sample) -> Picture:
    z = sample.mask.sum(axis=(1, 2)).argmax()
    outline = Outline(as_mask(sample.mask[z], "yx"), "", COLORS["outline"])
    return picture(as_image(sample.pixels[z], "yxc"), [outline], size=_WIDTH)


def _picture(values: NDArray[Any], caption: str, *, size: int = _TILE, **look: Any) -> Picture:
    return picture(as_image(np.atleast_3d(values), "yxc"), size=size, caption=caption, **look)
