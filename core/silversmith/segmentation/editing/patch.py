"""A set of voxels that costs only as much as its bounding box."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from silversmith.extent import Box, bounding_box, joint_box


@dataclass(frozen=True, eq=False)
class Patch:
    """Some voxels of an image: a box, and which voxels in the box are meant."""

    box: Box
    inside: NDArray[np.bool_]

    @classmethod
    def empty(cls, axes: int) -> Self:
        return cls((slice(0, 0),) * axes, np.zeros((0,) * axes, bool))

    @classmethod
    def of(cls, mask: NDArray[np.bool_]) -> Self:
        """Return the true voxels of a whole image."""
        return cls(tuple(slice(0, size) for size in mask.shape), mask).trimmed()

    @classmethod
    def union(cls, patches: list[Self], axes: int) -> Self:
        patches = [patch for patch in patches if patch.inside.size]
        box = joint_box(patch.box for patch in patches)
        if box is None or len(patches) == 1:
            return patches[0] if patches else cls.empty(axes)
        inside = np.zeros(box_shape(box), bool)
        for patch in patches:
            inside[shifted(patch.box, [-side.start for side in box])] |= patch.inside
        return cls(box, inside)

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.inside))

    def trimmed(self) -> Self:
        """Return the same voxels in the smallest box."""
        tight = bounding_box(self.inside) if self.inside.size else None
        if tight is None:
            return self.empty(len(self.box))
        return type(self)(tight, self.inside[tight]).placed(self.box)

    def placed(self, crop: Box) -> Self:
        """Return a patch of a cropped image as a patch of the whole."""
        return type(self)(shifted(self.box, [side.start for side in crop]), self.inside)

    def expanded(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """Return the whole image's mask."""
        mask = np.zeros(shape, bool)
        mask[self.box] = self.inside
        return mask

    def encode(self) -> dict[str, Any]:
        """Return the patch as JSON values: its box, and its deflated bits."""
        bits = zlib.compress(np.packbits(self.inside).data, 1)
        box = [[int(side.start), int(side.stop)] for side in self.box]
        return {"box": box, "bits": base64.b64encode(bits).decode("ascii")}

    @classmethod
    def decode(cls, encoded: Mapping[str, Any]) -> Self:
        box = tuple(slice(*side) for side in encoded["box"])
        packed = np.frombuffer(zlib.decompress(base64.b64decode(encoded["bits"])), np.uint8)
        shape = box_shape(box)
        return cls(box, np.unpackbits(packed, count=np.prod(shape)).view(bool).reshape(shape))


def box_shape(box: Box) -> tuple[int, ...]:
    return tuple(side.stop - side.start for side in box)


def overlap(one: Box, two: Box) -> Box:
    """Return the box that two boxes share, which may be empty."""
    starts = [max(a.start, b.start) for a, b in zip(one, two, strict=True)]
    stops = [min(a.stop, b.stop) for a, b in zip(one, two, strict=True)]
    return tuple(slice(start, max(start, stop)) for start, stop in zip(starts, stops, strict=True))


def shifted(box: Box, offsets: list[int]) -> Box:
    return tuple(
        slice(side.start + offset, side.stop + offset)
        for side, offset in zip(box, offsets, strict=True)
    )
