"""The images of an experiment: silver standards, or real ones with their masks."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import xarray as xr

from silversmith.alignment import adopt_grid
from silversmith.contour.trace import Contour
from silversmith.errors import InputError
from silversmith.experiments.fingerprints import digest
from silversmith.experiments.mistakes import check_fields
from silversmith.experiments.scans import OutlinedScan, Pair, as_scans, collect_tissue, distinct
from silversmith.experiments.settings import IMAGE_COUNT, MIX_SOURCES
from silversmith.grid import Grid
from silversmith.image import check_image, check_mask, labelled_part
from silversmith.metrics.drawn import mark_drawn
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.library import Item, TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement, scaled
from silversmith.synthesis.settings import SEED
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.silver import SilverStandard
from silversmith.synthesis.tiling import store
from silversmith.threads import cached_property


class Condition(NamedTuple):
    """One point of a robustness curve, such as ``("noise", 2.0)``. Empty for images as planned."""

    factor: str = ""
    value: float = 0.0

    def __str__(self) -> str:
        return f"{self.factor}={self.value:g}" if self.factor else ""


AS_PLANNED = Condition()


class Case(NamedTuple):
    """An image with its truth, and the truth's exact outline where there is one."""

    image: xr.DataArray
    truth: xr.DataArray
    contour: Contour | None = None


class Origin(NamedTuple):
    """What an image is called, and the source scan and shape that it shares with others."""

    case: str
    source: str
    shape: str


@dataclass(frozen=True, eq=False)
class SilverImages:
    """Silver standards, each of which imitates one source scan in one of the shapes.

    Attributes
    ----------
    library, shapes, options, placement, seed
        As in `Batch`.
    count
        How many images there are. They take the sources and shapes in turn.
    mix_sources
        Whether an image may combine tissue from all scans. No scan can then be held out.

    Examples
    --------
    >>> import silversmith as ss
    >>> star = ss.builtin_shape("star", Grid.create("yx", (64, 64)))
    >>> SilverImages.from_outlines([(star * 100.0, star)], count=5).case(4).image.shape
    (64, 64)
    """

    library: TextureLibrary
    shapes: Sequence[Shape | xr.DataArray]
    _: KW_ONLY
    count: int = IMAGE_COUNT.default
    options: Options = field(default_factory=Options)
    placement: Placement | None = None
    seed: int = SEED.default
    mix_sources: bool = MIX_SOURCES.default

    def __post_init__(self) -> None:
        check_fields(self, [IMAGE_COUNT, SEED, MIX_SOURCES])
        if isinstance(self.shapes, Shape | xr.DataArray):
            object.__setattr__(self, "shapes", [self.shapes])
        _check_one_unit(zip(self.shape_names, self.grids, strict=True))

    @classmethod
    def from_outlines(cls, scans: Iterable[Pair | OutlinedScan], **settings: Any) -> Self:
        """Take both tissue and shapes from ``(image, mask)`` pairs, one for each patient."""
        library, pairs = collect_tissue(as_scans(scans), TextureLibrary())
        return cls(library, [mask for _, mask in pairs], **settings)

    @cached_property
    def outlines(self) -> Sequence[Shape]:
        """The shapes, checked against the library and the options."""
        return Batch(self.library, self.shapes, options=self.options).shapes

    @cached_property
    def grids(self) -> list[Grid]:
        return [Grid.of(shape.mask) for shape in self.outlines]

    @property
    def channels(self) -> int:
        return self.library.channels

    @cached_property
    def shape_names(self) -> list[str]:
        masks = (shape.mask if isinstance(shape, Shape) else shape for shape in self.shapes)
        return distinct([str(getattr(mask, "name", None) or "Shape") for mask in masks])

    @cached_property
    def resolved_options(self) -> Options:
        return self.options.resolved(self.library, self.grids[0])

    @cached_property
    def sources(self) -> list[tuple[str, TextureLibrary]]:
        """The library in parts that share no scan, each of which can make images alone."""
        if self.mix_sources:
            return [("All scans", self.library)]
        by_scan: dict[str, list[Item]] = {}
        for item in self.library.items:
            by_scan.setdefault(item.source, []).append(item)
        parts: list[list[Item]] = []
        pending: list[Item] = []
        for items in by_scan.values():
            if self._suffices(items):
                parts.append(items)
            elif self._suffices(pending := pending + items):
                parts.append(pending)
                pending = []
        if not parts:
            parts.append([])
        parts[-1] += pending
        names = (dict.fromkeys(item.source or "Unnamed scan" for item in part) for part in parts)
        libraries = (TextureLibrary(tuple(part)) for part in parts)
        return list(zip(map(" + ".join, names), libraries, strict=True))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides an image of a given number."""
        return digest(
            [library.fingerprint for _, library in self.sources],
            [shape.to_dict() for shape in self.outlines],
            asdict(self.resolved_options),
            self.placement and asdict(self.placement),
            self.seed,
        )

    def origin(self, index: int) -> Origin:
        source, shape = self._turn(index)
        number = f"{index + 1:0{len(str(self.count))}}"
        return Origin(number, self.sources[source][0], self.shape_names[shape])

    def case(self, index: int, condition: Condition = AS_PLANNED) -> Case:
        """Draw an image. A condition changes one thing and keeps the random choices."""
        silver = self._batch(*self._turn(index), condition).draw(index)
        image = silver.image
        if condition.factor in ("contrast", "noise"):
            image = _rescaled(silver, **{condition.factor: condition.value})
        return Case(image, silver.truth, silver.contour)

    def check(self, condition: Condition) -> None:
        """Refuse a condition under which no image can be drawn."""
        for shape in range(len(self.shapes)):
            self._batch(0, shape, condition)

    def _turn(self, index: int) -> tuple[int, int]:
        """Step through sources and shapes together, so that a few images already cover both."""
        sources, shapes = len(self.sources), len(self.shapes)
        return (index + index // math.lcm(sources, shapes)) % sources, index % shapes

    def _batch(self, source: int, number: int, condition: Condition) -> Batch:
        shape = self.outlines[number]
        options = replace(self.options, model=self.resolved_options.model)
        if condition.factor == "w":
            options = replace(options, w=condition.value)
        if condition.factor == "size":
            shape = scaled(shape, condition.value)
        library = self.sources[source][1]
        return Batch(library, [shape], options=options, placement=self.placement, seed=self.seed)

    def _suffices(self, items: list[Item]) -> bool:
        try:
            self.resolved_options.resolved(TextureLibrary(tuple(items)), self.grids[0])
        except InputError:
            return False
        return True


class RealImages:
    """Real images with their masks, in place of silver standards.

    Parameters
    ----------
    scans
        ``(image, mask)`` pairs. Each is read and checked now.
    seed
        The seed of the starting points.
    """

    def __init__(self, scans: Iterable[Pair | OutlinedScan], *, seed: int = SEED.default) -> None:
        self.scans = as_scans(scans)
        self._names = names = distinct([scan.name for scan in self.scans])
        self.count, self.seed = len(names), SEED.check(seed)
        self.grids: list[Grid] = []
        self.channels = 1
        contents = hashlib.sha256()
        for index, name in enumerate(names):
            image, truth, _ = self.case(index)
            if not truth.values.any():
                raise InputError(
                    f"The mask of {name} is empty. Outline the object, or leave it out."
                )
            self.grids.append(Grid.of(image))
            self.channels = max(self.channels, image.sizes.get("c", 1))
            for values in (image.values, truth.values, labelled_part(truth)):
                if values is not None:
                    contents.update(np.ascontiguousarray(values).data)
        _check_one_unit(zip(names, self.grids, strict=True))
        self.fingerprint = digest(
            contents.hexdigest(), [g.to_dict() for g in self.grids], self.seed
        )

    def origin(self, index: int) -> Origin:
        return Origin(self._names[index], self.scans[index].source, self._names[index])

    def case(self, index: int, condition: Condition = AS_PLANNED) -> Case:
        image, mask = self.scans[index].load()
        image = check_image(image)
        return Case(image, mark_drawn(adopt_grid(check_mask(mask), image)))

    def check(self, condition: Condition) -> None:
        raise InputError("Real images cannot be varied. Use silver standards, or leave this out.")


Images = SilverImages | RealImages


def _rescaled(silver: SilverStandard, *, contrast: float = 1, noise: float = 1) -> xr.DataArray:
    grey, texture = silver.grey_map.values, silver.texture_map.values
    outside = grey[~silver.truth.values].mean(axis=0, dtype=float).astype(np.float32)
    values = np.empty_like(silver.image.values)
    store(grey + (grey - outside) * np.float32(contrast - 1), texture * np.float32(noise), values)
    return silver.image.copy(data=values)


def _check_one_unit(grids: Iterable[tuple[str, Grid]]) -> None:
    kinds = {f"{len(grid.spatial_dims)}D in {grid.unit}": name for name, grid in grids}
    if len(kinds) > 1:
        found = " and ".join(f"{name} is {kind}" for kind, name in kinds.items())
        raise InputError(f"{found}. Their sizes cannot be pooled, so make a plan for each.")
