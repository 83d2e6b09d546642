"""Named masks, and the steps that change them and can be taken back."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.extent import Box, joint_box
from silversmith.segmentation.editing.patch import Patch, overlap

LONGEST_NAME = 100
MOST_STRUCTURES = 255


class Voxels:
    """A mask that is changed in place. Memory is used only where it has been drawn."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.array = np.zeros(shape, bool)
        self.box: Box | None = None
        self.count = 0
        self.version = 0

    def flip(self, patch: Patch, *, added: int, version: int) -> None:
        """Invert the patch's voxels, which changes the count by `added`."""
        self.array[patch.box] ^= patch.inside
        self.count += added
        self.version = version
        self.box = joint_box([self.box, patch.box]) if self.count else None


@dataclass(frozen=True)
class Structure:
    """One named mask. Structures are independent, and may overlap."""

    name: str
    color: str
    voxels: Voxels

    @property
    def values(self) -> NDArray[np.bool_]:
        """A read-only view that follows later edits."""
        view = self.voxels.array.view()
        view.flags.writeable = False
        return view

    @property
    def box(self) -> Box | None:
        """A box that holds all voxels, and perhaps erased ones; None if there are none."""
        return self.voxels.box

    @property
    def count(self) -> int:
        return self.voxels.count

    @property
    def version(self) -> int:
        """The length of the log when the voxels last changed."""
        return self.voxels.version

    def within(self, box: Box) -> Patch:
        """Return a copy of the voxels in a box."""
        if self.box is None:
            return Patch.empty(len(box))
        shared = overlap(self.box, box)
        view = Patch(shared, self.voxels.array[shared]).trimmed()
        return Patch(view.box, view.inside.copy())


@dataclass(frozen=True)
class VoxelStep:
    """The voxels that an edit inverted. Inverting them again takes it back."""

    voxels: Voxels
    flipped: Mapping[str, Any]
    added: int


@dataclass(frozen=True)
class ListStep:
    """The structures before and after one was added, renamed or removed."""

    before: tuple[Structure, ...]
    after: tuple[Structure, ...]


def checked_name(name: object, taken: Collection[str]) -> str:
    """Return a new structure's name without spaces round it, or refuse it."""
    cleaned = " ".join(name.split()) if isinstance(name, str) else ""
    if not 0 < len(cleaned) <= LONGEST_NAME or not cleaned.isprintable():
        raise InputError(
            f"The structure's name is {str(name)[: 2 * LONGEST_NAME]!r}. "
            f"Give 1 to {LONGEST_NAME} printable characters."
        )
    if cleaned.casefold() in {other.casefold() for other in taken}:
        raise InputError(f"There is already a structure called {cleaned!r}. Choose another name.")
    return cleaned


def checked_color(color: object) -> str:
    if not isinstance(color, str) or not re.fullmatch("#[0-9a-fA-F]{6}", color):
        raise InputError(f"The colour is {color!r}. Give one such as '#e69f00'.")
    return color.lower()
