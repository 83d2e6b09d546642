"""Real images with their masks, in memory or elsewhere, each under a name and a source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import xarray as xr

from silversmith.errors import InputError
from silversmith.synthesis.library import TextureLibrary

Pair = tuple[xr.DataArray, xr.DataArray]


class OutlinedScan(Protocol):
    """A real image with its mask, which is read only when it is wanted."""

    @property
    def name(self) -> str: ...

    @property
    def source(self) -> str:
        """The patient or specimen, if other images share it, and else the name."""

    def load(self) -> Pair: ...


@dataclass(frozen=True, eq=False)
class _InMemory:
    name: str
    source: str
    pair: Pair

    def load(self) -> Pair:
        return self.pair


def as_scans(given: Iterable[Pair | OutlinedScan]) -> list[OutlinedScan]:
    """Make each ``(image, mask)`` pair a scan of its own source."""
    entries = [(each[0], each[1]) if isinstance(each, list) else each for each in given]
    if not entries:
        raise InputError("There are no images. Give at least one with its mask.")
    if any(isinstance(each, xr.DataArray) for each in entries):
        raise InputError("An image has no mask. Give a list of (image, mask) pairs.")
    named = (each[0] if isinstance(each, tuple) else each for each in entries)
    names = distinct([str(getattr(each, "name", None) or "Image") for each in named])
    return [
        _InMemory(name, name, each) if isinstance(each, tuple) else each
        for name, each in zip(names, entries, strict=True)
    ]


def collect_tissue(
    scans: Sequence[OutlinedScan], library: TextureLibrary
) -> tuple[TextureLibrary, list[Pair]]:
    """Add scans to a library under their sources, which several may share, and return them too."""
    if not scans:
        return library, []
    sources, pairs = {}, []
    for name, scan in zip(distinct([scan.name for scan in scans]), scans, strict=True):
        image, mask = scan.load()
        sources[name] = scan.source
        pairs.append((image.rename(name), mask.rename(name)))
    added = library.add_outlines(pairs, rng=0).items[len(library.items) :]
    items = (replace(item, source=sources.get(item.source, item.source)) for item in added)
    return library.add(*items), pairs


def distinct(names: list[str]) -> list[str]:
    """Number the names if any repeats."""
    if len(set(names)) == len(names):
        return names
    return [f"{name} {number}" for number, name in enumerate(names, 1)]
