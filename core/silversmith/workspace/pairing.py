"""Find the image that a mask was drawn on, by names and by geometry."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

import xarray as xr

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.io.interpret import place_on
from silversmith.workspace.scans import Scan

OFFERED = 8
"""The most images that are proposed for one mask."""


class Pairing:
    """The images that a mask fits, likeliest first.

    Parameters
    ----------
    name
        The mask's path in its upload, without the ending.
    images
        Each with its own such path, and whether it came in the same upload.

    Attributes
    ----------
    fitting
        The images on whose grid the mask lies without loss.
    certain
        Whether the first of them needs no confirmation: equal shapes alone prove nothing.
    misfits
        The images that it seems meant for by name but does not fit, each with the reason.
    """

    def __init__(
        self,
        mask: xr.DataArray,
        name: str,
        images: Sequence[tuple[Scan, str, bool]],
        load: Callable[[int], xr.DataArray],
    ) -> None:
        self._mask, self._grid, self._load = mask, Grid.of(mask), load
        self._reasons: dict[int, str] = {}
        ranked = [(self._affinity(name, *image), image[0]) for image in images]
        ranked.sort(key=lambda each: (each[0], each[1].id), reverse=True)
        self.fitting: list[Scan] = []
        for affinity, tier in groupby(ranked, key=lambda each: each[0]):
            for _, image in tier:
                if len(self.fitting) < OFFERED and self._fits(image):
                    self.fitting.append(image)
            if self.fitting and affinity[0]:
                break
        named = [image for affinity, image in ranked if affinity[0]]
        placed = self._grid.positioned and self._grid.unit == "mm" and self._grid.origin.any()
        self.certain = len(self.fitting) == 1 and bool(placed or self.fitting[0] in named)
        self.misfits = [(image, self._reasons[image.id]) for image in named[:1] if not self.fitting]

    def _affinity(self, name: str, image: Scan, path: str, together: bool) -> tuple[int, ...]:
        """Whether the names agree, and then what ranks the images that they agree with."""
        ours, theirs = _words(name), _words(path)
        our_ids, their_ids = ({w for w in each if re.search(r"\d", w)} for each in (ours, theirs))
        same_case = their_ids <= our_ids or bool(our_ids and our_ids <= their_ids)
        related = together or bool(our_ids & their_ids) or theirs <= ours
        beside = name.rpartition("/")[0] == path.rpartition("/")[0]
        same_size = sorted(image.grid.shape) == sorted(self._grid.shape)
        return same_case and related, together, len(ours & theirs), same_size, beside

    def _fits(self, image: Scan) -> bool:
        try:
            place_on(self._mask, self._load(image.id))
        except InputError as error:
            self._reasons[image.id] = misfit(error)
            return False
        return True


def misfit(error: InputError) -> str:
    """How a mask misses an image, without the remedy, for where that is a button."""
    return str(error).partition(" Check that both")[0]


def _words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.casefold()))
