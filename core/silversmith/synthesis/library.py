"""The texture library: everything that was taken from real scans to make silver standards."""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import count
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.image import check_image, subject
from silversmith.phrases import counted
from silversmith.synthesis.patches import TISSUES, Patch, Piece, pick_patches
from silversmith.synthesis.samples import Sample, cut_samples
from silversmith.synthesis.settings import H_IN, H_OUT, PATCH_COUNT, PATCH_SIZE, STRIP_LENGTH
from silversmith.synthesis.strips import Strip, strips_around
from silversmith.threads import cached_property

Item = Patch | Strip | Sample
Outlined = tuple[xr.DataArray, xr.DataArray]


@dataclass(frozen=True, eq=False)
class TextureLibrary:
    """An immutable collection of tissue patches, contour strips and outlined samples.

    A library holds real pixels, and so is still patient data.

    Examples
    --------
    >>> from silversmith import as_image, as_mask
    >>> disc = np.hypot(*np.ogrid[-32:32, -32:32]) < 20
    >>> scan = as_image(np.where(disc, 180, 60).astype(np.uint8), "yx")
    >>> library = TextureLibrary.from_outlines([(scan, as_mask(disc, "yx"))], rng=0)
    >>> len(library.interior), library.default_model
    (6, 'profile')
    >>> len(library.remove(library.interior[0]).interior)
    5
    """

    items: tuple[Item, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", tuple(self.items))
        for item in self.items:
            if item.pixels.shape[-1] != self.channels:
                raise InputError(
                    f"{_named(item)} has {item.pixels.shape[-1]} channels, but the library has "
                    f"{self.channels}. Keep grey and colour images in separate libraries."
                )
        for kind, pieces in self._classes().items():
            for piece in pieces:
                if _size(piece) != _size(pieces[0]):
                    raise InputError(
                        f"{_named(piece)} is {_size(piece)}, but the other {kind} are "
                        f"{_size(pieces[0])}. Their spectra are mixed, so use one size."
                    )

    def __repr__(self) -> str:
        return f"<TextureLibrary: {self.contents}>"

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[Item, ...]]]:
        return type(self), (self.items,)

    @classmethod
    def from_outlines(
        cls,
        outlines: Iterable[Outlined],
        *,
        patch_size: int | None = PATCH_SIZE.default,
        patch_count: int = PATCH_COUNT.default,
        rng: int | np.random.Generator | None = None,
    ) -> Self:
        """Build a library for both models from (image, mask) pairs.

        Parameters
        ----------
        outlines
            Real images, each with a mask of its object. The masks may be a pixel or two off.
        patch_size
            The side of the patches; by default the largest that suits each tissue.
        patch_count
            How many patches to pick from each tissue of each image.
        rng
            A seed or generator, which decides where they lie.
        """
        return cls().add_outlines(outlines, patch_size=patch_size, patch_count=patch_count, rng=rng)

    def add_outlines(
        self,
        outlines: Iterable[Outlined],
        *,
        patch_size: int | None = PATCH_SIZE.default,
        patch_count: int = PATCH_COUNT.default,
        rng: int | np.random.Generator | None = None,
    ) -> Self:
        """As `from_outlines`, but add to a copy of this library, in the sizes that it has."""
        pairs, generator = self._named_apart(outlines), np.random.default_rng(rng)
        items: list[Item] = [sample for pair in pairs for sample in cut_samples(*pair)]
        for tissue in TISSUES:
            items += pick_patches(
                pairs,
                tissue,
                patch_size=patch_size,
                patch_count=patch_count,
                beside=self.patches_of(tissue),
                rng=generator,
            )
        h_in, h_out, length = self.strip_size
        for pair in pairs:
            items += strips_around(*pair, h_in=h_in, h_out=h_out, length=length, most=patch_count)
        return self.add(*items)

    def add(self, *items: Item) -> Self:
        """Return a library with these patches, strips or samples as well."""
        return type(self)((*self.items, *items))

    def remove(self, *items: Item) -> Self:
        """Return a library without these of its items."""
        return type(self)(tuple(item for item in self.items if item not in items))

    @cached_property
    def patches(self) -> tuple[Patch, ...]:
        return tuple(item for item in self.items if isinstance(item, Patch))

    @cached_property
    def strips(self) -> tuple[Strip, ...]:
        return tuple(item for item in self.items if isinstance(item, Strip))

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        return tuple(item for item in self.items if isinstance(item, Sample))

    @property
    def contents(self) -> str:
        """How many of each kind of item there are, in words."""
        counts = [f"{len(pieces)} {kind}" for kind, pieces in self._classes().items()]
        return ", ".join([*counts, counted(len(self.samples), "outlined sample")])

    @property
    def interior(self) -> tuple[Patch, ...]:
        return self.patches_of("interior")

    @property
    def exterior(self) -> tuple[Patch, ...]:
        return self.patches_of("exterior")

    def patches_of(self, tissue: str) -> tuple[Patch, ...]:
        return tuple(patch for patch in self.patches if patch.tissue == tissue)

    @property
    def strip_size(self) -> tuple[int, int, int]:
        """The h_in, h_out and length that further strips must have, or else the defaults."""
        if not self.strips:
            return H_IN.default, H_OUT.default, STRIP_LENGTH.default
        return self.strips[0].h_in, self.strips[0].h_out, self.strips[0].pixels.shape[1]

    @property
    def channels(self) -> int:
        return int(self.items[0].pixels.shape[-1]) if self.items else 1

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """The type of the source images, which silver standards share."""
        sources = {item.pixels.dtype for item in self.items if not isinstance(item, Strip)}
        return np.result_type(*sources or {np.dtype(np.float32)})

    @property
    def default_model(self) -> str:
        return "profile" if self.samples else "fourier"

    def combinations(self, *, zone: bool = False) -> int:
        """Count the choices of amplitude, phase and mean (eq. 8). This is no sample size."""
        counts = [len(self.interior), len(self.exterior)] + [len(self.strips)] * zone
        return math.prod(counts) ** 3

    @property
    def warnings(self) -> list[str]:
        """What would make the two-tissue model's images misleading."""
        if not (self.interior and self.exterior):
            return []
        inner, outer = (np.array([p.mean for p in self.patches_of(tissue)]) for tissue in TISSUES)
        if ((inner.min(0) > outer.max(0)) | (outer.min(0) > inner.max(0))).any():
            return []
        return [
            f"The means of the interior patches ({inner.min():.4g} to {inner.max():.4g}) overlap "
            f"those of the exterior ({outer.min():.4g} to {outer.max():.4g}), so some two-tissue "
            "images will have no contrast, or the reverse of the real one."
        ]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the contents, by which a recipe knows its library."""
        digest = hashlib.sha256()
        for item in self.items:
            facts, arrays = item_parts(item)
            del facts["source"], facts["position"]
            layout = [(array.shape, array.dtype.name) for array in arrays.values()]
            digest.update(json.dumps([facts, layout], sort_keys=True).encode())
            for array in arrays.values():
                digest.update(array.data)
        return digest.hexdigest()

    def check_supports(self, model: str) -> None:
        """Raise `InputError` unless the library holds what a model needs."""
        if model == "profile" and not self.samples:
            raise InputError(
                "The profile model learns from outlined images, and the library has none. Add an "
                "image with its mask, or use the two-tissue model (fourier)."
            )
        missing = [tissue for tissue in TISSUES if not self.patches_of(tissue)]
        if model == "fourier" and missing:
            raise InputError(
                f"The library has no {' or '.join(missing)} patches. Add one of each tissue."
            )

    def _named_apart(self, outlines: Iterable[Outlined]) -> list[Outlined]:
        """Number images that have no name or the same, so that each item's source is one image."""
        given = list(outlines)
        if not given or not all(isinstance(pair, Sequence) and len(pair) == 2 for pair in given):
            raise InputError("No outlines were found. Give a list of (image, mask) pairs.")
        pairs = [(check_image(image), mask) for image, mask in given]
        names = [subject(image, "") for image, _ in pairs]
        taken = {item.source for item in self.items} | set(names)
        for number, (image, mask) in enumerate(pairs):
            if not names[number] or names.count(names[number]) > 1:
                numbered = (f"{names[number] or 'Image'} ({n})" for n in count(1))
                name = next(name for name in numbered if name not in taken)
                taken.add(name)
                pairs[number] = image.rename(name), mask
        return pairs

    def _classes(self) -> dict[str, Sequence[Piece]]:
        return {
            "interior patches": self.interior,
            "exterior patches": self.exterior,
            "strips": self.strips,
        }


def item_parts(item: Item) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Split an item's fields into JSON values and arrays."""
    values = {field.name: getattr(item, field.name) for field in fields(item)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    return {name: value for name, value in values.items() if name not in arrays}, arrays


def _named(item: Piece | Sample) -> str:
    return f"The {type(item).__name__.lower()}" + (f" from {item.source}" if item.source else "")


def _size(piece: Piece) -> str:
    height, width, _ = piece.pixels.shape
    if isinstance(piece, Strip):
        return f"{width} pixels long with h_in = {piece.h_in} and h_out = {piece.h_out}"
    return f"{height} x {width} pixels"
