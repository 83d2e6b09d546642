"""All that is worth knowing about a file, without saying whether it is an image or a mask."""

import math
from dataclasses import dataclass
from typing import Any, Unpack

import xarray as xr

from silversmith.errors import AmbiguousInputError
from silversmith.grid import Grid
from silversmith.io import facts
from silversmith.io.interpret import Drawing, image_of, looks_drawn
from silversmith.io.load import PathLike, load, make_request
from silversmith.io.settings import ReadOptions

_LISTED_STRUCTURES = 20


@dataclass(frozen=True)
class Summary:
    """A file as an image, and if it looks drawn, the name and voxel count of each label."""

    name: str
    image: xr.DataArray
    structures: dict[int, tuple[str, int]]
    notes: list[str]

    def in_words(self) -> list[tuple[str, str]]:
        grid = Grid.of(self.image)
        lines = [
            *facts.geometry_in_words(grid).items(),
            ("Values", facts.values_in_words(self.image)),
        ]
        for number, (name, voxels) in list(self.structures.items())[:_LISTED_STRUCTURES]:
            title = "" if name == str(number) else f"{name}, "
            lines.append((f"Label {number}", title + facts.amount_in_words(voxels, grid)))
        if (more := len(self.structures) - _LISTED_STRUCTURES) > 0:
            lines.append(("", f"and {more} more labels, which --json lists"))
        return lines + [("Note", note) for note in self.notes]

    def to_dict(self) -> dict[str, Any]:
        """The summary as JSON values."""
        grid = Grid.of(self.image)
        low, high = (v if math.isfinite(v) else None for v in facts.value_range(self.image.values))
        return {
            "name": self.name,
            "dims": list(self.image.dims),
            "shape": list(self.image.shape),
            "dtype": self.image.dtype.name,
            "spacing": {dim: grid.spacing[dim] for dim in grid.dims},
            "unit": grid.unit,
            "origin": grid.origin.tolist() if grid.positioned else None,
            "direction": grid.direction.tolist() if grid.positioned else None,
            "min": low,
            "max": high,
            "structures": [
                {"label": number, "name": name, "voxels": voxels}
                for number, (name, voxels) in self.structures.items()
            ],
            "notes": self.notes,
        }


def summarise(
    path: PathLike,
    *,
    foreground: str | None = None,
    threshold: float | None = None,
    **options: Unpack[ReadOptions],
) -> Summary:
    """Read a file. What is unclear about it only as a mask becomes a note."""
    request = make_request(path, options)
    stored = load(request)
    structures, notes = {}, list(stored.notes)
    if foreground or threshold is not None or looks_drawn(stored):
        try:
            found = Drawing(request, stored, foreground=foreground, threshold=threshold).structures
        except AmbiguousInputError as question:
            notes.append(f"As a mask: {question}")
        else:
            counts = [facts.count_labels(layer) for layer in found.layers]
            structures = {
                number: (segment.name, counts[segment.layer].get(segment.value, 0))
                for number, segment in found.segments.items()
            }
    return Summary(request.name, image_of(request, stored), structures, notes)
