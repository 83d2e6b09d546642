"""One rater's file as named structures, however it was saved."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.alignment import adopt_grid
from silversmith.cohorts.settings import EACH_LABEL, Rules, structure_name
from silversmith.cohorts.sources import Bundle, File, Held, Source
from silversmith.errors import AmbiguousInputError, InputError
from silversmith.image import check_labels, labelled_part
from silversmith.io.labels import fills_border, levels_of
from silversmith.io.read import read_labels, read_segments
from silversmith.io.settings import ALL_LABELS

OBJECT = "object"
"""The name of the one structure of plain masks."""

_BACKGROUND = ("0", "background")
_ON_BLACK = (
    "is dark along its border, so its object is the light part. "
    "If that is wrong, give it a foreground of its own in a manifest."
)
_INKS = dict.fromkeys(["#000000", "#010101", "#ffffff"], "255")
# A drawing is made of regions, so its value seldom changes from one voxel to the next.
_MANY_VALUES = 16
_RESTLESS_SHARE = 0.4


@dataclass(frozen=True)
class Drawing:
    """A label map, and the values in it that make up each structure that the rater drew.

    Where structures overlap, each combination has a value of its own.
    """

    labels: xr.DataArray
    structures: Mapping[str, tuple[int, ...]]
    notes: tuple[str, ...] = ()

    @property
    def surrounds(self) -> bool:
        """Whether structures, and not background, fill the border of the slices."""
        return self.labels.ndim > 1 and not fills_border(self.labels.values, 0)

    def holds(self, structure: str, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Tell which of some of the map's `values` belong to a structure."""
        members = self.structures.get(structure, ())
        return np.asarray(values == members[0]) if len(members) == 1 else np.isin(values, members)

    def mask(self, structure: str) -> xr.DataArray:
        return self.labels.copy(deep=False, data=self.holds(structure, self.labels.values))

    def renamed(self, names: Mapping[str, str | None]) -> "Drawing":
        """Rename structures; join those that get one name, and drop those that get None."""
        structures: dict[str, tuple[int, ...]] = {}
        for name, values in self.structures.items():
            if (new := names.get(name, name)) is not None:
                structures[new] = tuple(sorted({*structures.get(new, ()), *values}))
        return replace(self, structures=structures)


class GreyImageError(AmbiguousInputError):
    """What was given as a mask is the scan."""


def read_drawing(
    source: Source | Bundle, rater: str, rules: Rules, like: xr.DataArray | None
) -> Drawing:
    """Read a rater's file, on the grid of `like` if given, and apply the rules on labels."""
    mapping = rules.mapping_of(rater)
    if isinstance(source, Held):
        drawing = _from_held(source, like)
    elif isinstance(source, Bundle):
        drawing = _from_bundle(source, rater, rules, like)
    else:
        drawing = _from_file(source, rules, like)
        mapping |= source.mapping

    given_names = {name for name in mapping.values() if not name.isdecimal()}

    def final_name(name: str, values: tuple[int, ...]) -> str | None:
        # A named segment also answers to its number, unless it has its final name already.
        number = str(values[0]) if len(values) == 1 and not isinstance(source, Bundle) else name
        new = mapping.get(name) or (name if name in given_names else mapping.get(number))
        if new in _BACKGROUND:
            return None
        if rules.label in (None, EACH_LABEL):
            return new or name
        if rules.label == ALL_LABELS:
            return OBJECT
        return rules.label if rules.label in ((new,) if new else (name, number)) else None

    return drawing.renamed({n: final_name(n, values) for n, values in drawing.structures.items()})


def _from_held(source: Held, like: xr.DataArray | None) -> Drawing:
    array = source.load().rename(source.name)
    if array.dtype == bool:
        array = array.copy(deep=False, data=array.values.view(np.uint8))
    labels = check_labels(array)
    return _from_labels(labels if like is None else adopt_grid(labels, like))


def _from_file(file: File, rules: Rules, like: xr.DataArray | None) -> Drawing:
    """Read a file. An answer for the whole cohort must not spoil files that raised no question."""
    options: dict[str, Any] = {**rules.reading, "name": file.name, "resample": rules.resample}

    def read(foreground: str | None, threshold: float | None) -> Drawing:
        try:
            labels = read_labels(
                file.path, like, foreground=foreground, threshold=threshold, **options
            )
        except AmbiguousInputError as error:
            if error.option != "label":
                raise
            segments = read_segments(file.path, like, threshold=threshold, **options)
            return _from_segments(segments.items())
        return _from_labels(labels)

    def noted(drawing: Drawing, note: str) -> Drawing:
        return replace(drawing, notes=(*drawing.notes, f"{file.name} {note}"))

    drawing = read(file.foreground or rules.foreground, rules.threshold)
    if not file.foreground and rules.foreground == "dark" and drawing.surrounds:
        drawing = noted(read("light", rules.threshold), _ON_BLACK)
    if rules.threshold is not None and rules.threshold > 1 and not drawing.structures:
        with suppress(AmbiguousInputError):
            plain = read(file.foreground, None)
            if list(plain.structures) == ["1"]:
                return noted(plain, "holds only 0 and 1, so the threshold was not applied to it.")
    return drawing


def _from_bundle(bundle: Bundle, rater: str, rules: Rules, like: xr.DataArray | None) -> Drawing:
    """Read a file for each structure, one at a time, onto the grid of `like` or of the first."""
    plain = replace(rules, mapping={}, label=ALL_LABELS if rules.label == ALL_LABELS else None)
    notes: list[str] = []

    def masks() -> Iterator[tuple[str, xr.DataArray]]:
        first = None
        for name, source in bundle.structures.items():
            drawing = read_drawing(source, rater, plain, like if first is None else first)
            first = drawing.labels if first is None else first
            if len(drawing.structures) > 1:
                raise InputError(
                    f"{source.name} holds several labels, but stands for {name} alone. Check it."
                )
            own, common = (np.asarray(labelled_part(each)) for each in (drawing.labels, first))
            if not np.array_equal(own, common):
                raise InputError(
                    f"{source.name} is drawn on other slices than {first.name}. "
                    "Give a file for each structure on both sides, with {structure} in a pattern."
                )
            notes.extend(drawing.notes)
            yield name, drawing.mask(next(iter(drawing.structures), ""))

    joined = _from_segments(masks())
    return Drawing(joined.labels.rename(bundle.name), joined.structures, tuple(notes))


def _from_labels(labels: xr.DataArray) -> Drawing:
    values = labels.values
    levels = [level for level in levels_of(values) if level]
    if len(levels) > _MANY_VALUES:
        changes = np.count_nonzero(values[..., 1:] != values[..., :-1])
        if changes > _RESTLESS_SHARE * np.count_nonzero(values):
            raise GreyImageError(
                f"{labels.name} has {len(levels)} values that change from voxel to voxel, so it is "
                "a grey image or a probability map (--threshold), and no mask."
            )
    given = {int(number): name for number, name in labels.attrs.get("names", {}).items()}
    names = {str(level): structure_name(given.get(level, level)) for level in levels}
    numbered = Drawing(labels, {str(n): (n,) for n in levels}, tuple(labels.attrs.get("notes", ())))
    return numbered.renamed({number: _INKS.get(name, name) for number, name in names.items()})


def _from_segments(masks: Iterable[tuple[str, xr.DataArray]]) -> Drawing:
    """Give each combination of overlapping segments a value, one segment at a time."""
    later = iter(masks)
    first_name, first = next(later)
    codes = np.zeros(first.shape, np.uint32)
    combinations: list[set[str]] = [set()]
    for name, mask in chain([(first_name, first)], later):
        inside = mask.values
        before, which = np.unique(codes[inside], return_inverse=True)
        codes[inside] = len(combinations) + which
        combinations += [combinations[code] | {structure_name(name)} for code in before]
    structures: dict[str, tuple[int, ...]] = {}
    for code in levels_of(codes):
        for name in sorted(combinations[code]):
            structures[name] = (*structures.get(name, ()), code)
    labels = first.copy(deep=False, data=codes.astype(np.min_scalar_type(len(combinations))))
    return Drawing(labels, structures, tuple(first.attrs.get("notes", ())))
