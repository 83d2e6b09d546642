"""Patches of interior and exterior tissue: marked on a slice, ready-made, or picked from a mask."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import fft, ndimage

from silversmith.errors import InputError
from silversmith.extent import padded_box
from silversmith.grid import Grid
from silversmith.image import subject
from silversmith.synthesis.fourier import Spectrum, mirrored, spectrum_of
from silversmith.synthesis.planes import (
    evenly_chosen,
    frozen_copy,
    image_planes,
    outlined_planes,
    slice_index,
)
from silversmith.synthesis.quilting import roomiest_square, square_corners
from silversmith.synthesis.settings import PATCH_COUNT, PATCH_SIZE
from silversmith.threads import cached_property

TISSUES = ("interior", "exterior")
LARGEST_PATCH = 1024

_AUTOMATIC_SIDES = (128, 64, 32, 16, 8, 4)
_SLICES_SEARCHED = 12
_CLEARANCE = 2
"""Pixels next to an outline mix both tissues, so picked patches keep away where they can."""


@dataclass(frozen=True, eq=False)
class Piece:
    """A rectangle of real tissue with its Fourier description (eq. 1 of Lehmann et al.).

    Attributes
    ----------
    pixels
        Its values, as (y, x, channel).
    source, position
        The name of the image that it came from, and the indices of its first pixel there.
    """

    pixels: NDArray[Any]
    _: KW_ONLY
    source: str = ""
    position: Mapping[str, int] = field(default_factory=dict)

    mirror_axes: ClassVar[tuple[int, ...]] = (0, 1)

    def __post_init__(self) -> None:
        name, shape = self.source or "The patch", self.pixels.shape
        if len(shape) != 3 or not 2 <= min(shape[:2]) <= max(shape[:2]) <= LARGEST_PATCH:
            raise InputError(
                f"{name} is {' x '.join(map(str, shape[:2]))} pixels. A patch has 2 to "
                f"{LARGEST_PATCH} on each side."
            )
        object.__setattr__(self, "pixels", frozen_copy(self.pixels, name))

    @cached_property
    def mean(self) -> NDArray[np.float64]:
        """The mean of each channel."""
        return np.asarray(self.pixels.mean(axis=(0, 1), dtype=np.float64))

    @property
    def amplitude(self) -> NDArray[np.float64]:
        """The amplitudes of the mirrored piece, as (v, u, channel), zero frequency centred."""
        return np.abs(self._centred_transform())

    @property
    def phase(self) -> NDArray[np.float64]:
        """The phases that go with `amplitude`, in radians."""
        return np.asarray(np.angle(self._centred_transform()))

    @cached_property
    def spectrum(self) -> Spectrum:
        return spectrum_of(mirrored(self.pixels, self.mirror_axes))

    def _centred_transform(self) -> NDArray[np.complex128]:
        transform = fft.fft2(mirrored(self.pixels, self.mirror_axes), axes=(0, 1))
        return np.asarray(fft.fftshift(transform, axes=(0, 1)))


@dataclass(frozen=True, eq=False)
class Patch(Piece):
    """A piece of one tissue, ``"interior"`` or ``"exterior"``."""

    tissue: str

    def __post_init__(self) -> None:
        if self.tissue not in TISSUES:
            raise InputError(f"The tissue is {self.tissue!r}. Use 'interior' or 'exterior'.")
        super().__post_init__()


def cut_patch(
    image: xr.DataArray,
    tissue: str,
    *,
    corner: Mapping[str, int],
    size: int,
    mask: xr.DataArray | None = None,
    source: str | None = None,
) -> Patch:
    """Cut a square from a slice.

    Parameters
    ----------
    image
        The scan.
    tissue
        ``"interior"`` or ``"exterior"``.
    corner
        The indices of the square's first pixel, with its slice and time point.
    size
        Its side in pixels.
    mask
        The object, if it is known. A square that is not all of `tissue` is then refused.
    source
        What the library calls the scan, by default the image's name.

    Examples
    --------
    >>> from silversmith import as_image
    >>> scan = as_image(np.full((3, 32, 32), 7), "zyx")
    >>> cut_patch(scan, "interior", corner={"z": 1, "y": 4, "x": 8}, size=16).mean
    array([7.])
    """
    planes, grid = image_planes(image), Grid.of(image)
    (t, z), y, x = slice_index(grid, corner), corner.get("y", 0), corner.get("x", 0)
    name = source or subject(image, "")
    described = f"The {size} x {size} patch at y = {y}, x = {x}"
    if min(y, x) < 0 or y + size > planes.shape[2] or x + size > planes.shape[3]:
        raise InputError(
            f"{described} crosses the border of {name or 'the image'}, which is "
            f"{planes.shape[2]} x {planes.shape[3]}. Move it inside, or make it smaller."
        )
    square = t, z, slice(y, y + max(size, 0)), slice(x, x + max(size, 0))
    patch = Patch(planes[square], tissue, source=name, position=position_on(grid, t, z, y, x))
    if mask is not None:
        _, inside, drawn = outlined_planes(image, mask)
        stray = np.count_nonzero(inside[square] != (tissue == "interior"))
        if stray == size**2 and drawn[t, z]:
            side, other = ("outside", "exterior") if tissue == "interior" else ("in", "interior")
            raise InputError(f"{described} lies {side} the object. Mark it as {other}, or move it.")
        if stray and drawn[t, z]:
            raise InputError(
                f"{described} crosses the object's border: {stray} of its pixels are not "
                f"{tissue}. Move it, or make it smaller."
            )
    return patch


def whole_patch(image: xr.DataArray, tissue: str, *, source: str | None = None) -> Patch:
    """Take a ready-made picture of one tissue as a patch."""
    planes, name = image_planes(image), source or subject(image, "")
    if planes.shape[:2] != (1, 1):
        raise InputError(
            f"{name or 'The image'} has {planes.shape[0] * planes.shape[1]} slices, but a patch is "
            "one picture. Mark squares on it instead."
        )
    return Patch(planes[0, 0], tissue, source=name)


def pick_patches(
    outlines: Sequence[tuple[xr.DataArray, xr.DataArray]],
    tissue: str,
    *,
    patch_size: int | None = PATCH_SIZE.default,
    patch_count: int = PATCH_COUNT.default,
    beside: Sequence[Patch] = (),
    rng: int | np.random.Generator | None = None,
) -> list[Patch]:
    """Pick patches of one tissue and size at random from (image, mask) pairs, near the object.

    Those that they will stand `beside` set the size by default. An image without room for that size
    gives none, which is an error only if the size was asked for or no patch is left to work with.
    """
    side, count = PATCH_SIZE.check(patch_size), PATCH_COUNT.check(patch_count)
    generator = np.random.default_rng(rng)
    regions = [_Region(image, mask, tissue) for image, mask in outlines]
    if side is None and beside:
        side = len(beside[0].pixels)
    elif side is None:
        sides = sorted(roomiest_square(region.clear, _AUTOMATIC_SIDES) for region in regions)
        side = sides[(len(sides) - 1) // 2]
    patches = [patch for region in regions for patch in region.pick(side, count, generator)]
    if not patches and (patch_size or not beside):
        names = ", ".join(subject(mask, "the mask") for _, mask in outlines[:3])
        remedy = "Use smaller patches" if side > min(_AUTOMATIC_SIDES) else "Add a thicker example"
        raise InputError(
            f"The {tissue} of {names} is too thin for a patch of {side} x {side} pixels. {remedy}."
        )
    return patches


def position_on(grid: Grid, *indices: int) -> dict[str, int]:
    """Name those of the (t, z, y, x) indices that the grid has."""
    return {dim: int(at) for dim, at in zip("tzyx", indices, strict=True) if dim in grid.dims}


class _Region:
    """Where one tissue lies near the object, on some of the slices that show it."""

    def __init__(self, image: xr.DataArray, mask: xr.DataArray, tissue: str) -> None:
        self.image, self.tissue = image, tissue
        _, inside, drawn = outlined_planes(image, mask)
        self.slices = evenly_chosen(np.argwhere(drawn & inside.any(axis=(2, 3))), _SLICES_SEARCHED)
        shown = np.stack([inside[t, z] for t, z in self.slices])
        margin = max(24, int(np.sqrt(shown.sum(axis=(1, 2)).max())))
        self.box = padded_box(shown, (0, margin, margin))
        self.whole = shown[self.box] == (tissue == "interior")
        self.clear = ndimage.minimum_filter(self.whole, 2 * _CLEARANCE + 1, axes=(1, 2))

    def pick(self, side: int, count: int, rng: np.random.Generator) -> list[Patch]:
        corners = np.argwhere(square_corners(self.clear, side))
        if not len(corners):
            corners = np.argwhere(square_corners(self.whole, side))
        patches = []
        for plane, y, x in rng.choice(corners, min(count, len(corners)), replace=False):
            first = *self.slices[plane], y + self.box[1].start, x + self.box[2].start
            corner = dict(zip("tzyx", first, strict=True))
            patches.append(cut_patch(self.image, self.tissue, corner=corner, size=side))
        return patches
