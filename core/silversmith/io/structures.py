"""The structures that a mask file holds, whether as labels or as named segments in layers."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from silversmith.io.labels import Labels, levels_of, to_labels
from silversmith.io.request import Request
from silversmith.io.settings import ALL_LABELS
from silversmith.io.stored import Segment, Stored
from silversmith.threads import cached_property


@dataclass(frozen=True)
class Structures:
    """Layers of labels, and the segments that the file declares in them, by their numbers."""

    request: Request
    layers: list[Labels]
    declared: dict[int, Segment]

    @classmethod
    def of(
        cls, request: Request, stored: Stored, *, foreground: str | None, threshold: float | None
    ) -> Self:
        if stored.segments is None:
            labels, names = to_labels(request, stored, foreground=foreground, threshold=threshold)
            return cls(request, [labels], {n: Segment(name, 0, n) for n, name in names.items()})
        layers = np.moveaxis(stored.values, -1, 0) if stored.has_channels else [stored.values]
        labelled = [
            to_labels(
                request,
                Stored(layer, stored.grid),
                foreground=None,
                threshold=threshold if layer.dtype.kind == "f" else None,
            )[0]
            for layer in layers
        ]
        if any(segment.layer not in range(len(labelled)) for segment in stored.segments):
            raise request.refusal("names a layer that it does not have. Export it again.")
        return cls(request, labelled, _numbered(stored.segments))

    @cached_property
    def segments(self) -> dict[int, Segment]:
        """Every structure by its number. A label without a name is called by its number."""
        if self.declared:
            return self.declared
        return {n: Segment(str(n), 0, n) for n in levels_of(self.layers[0]) if n}

    def mask(self, label: int | str | None) -> NDArray[np.bool_]:
        """One structure by number or name, all together, or without `label` the only one."""
        if label is None and len(self.segments) > 1:
            drawn = [n for n in self.segments if not self.declared or self.mask(n).any()]
            if len(drawn) > 1:
                raise self._which(f"holds {len(drawn)} structures, and a mask is one.")
        segment = None if label is None else self._find(label)
        if segment is not None:
            return np.asarray(self.layers[segment.layer] == segment.value)
        first = self.layers[0]
        if len(self.layers) == 1 and first.itemsize == 1 and first.max() <= 1:
            return first.view(bool)
        union = first != 0
        for layer in self.layers[1:]:
            union |= layer != 0
        return np.asarray(union)

    def labels(self, label: int | str | None) -> Labels:
        """All structures in one array, each as its number; or only `label`, as 1."""
        if label is not None:
            return self.mask(label).view(np.uint8)
        if len(self.layers) == 1:
            return self.layers[0]
        merged = np.zeros(self.layers[0].shape, np.min_scalar_type(max(self.segments, default=1)))
        for number, segment in self.segments.items():
            mask = self.mask(number)
            if under := merged[mask].max(initial=0):
                raise self._which(
                    f"has segments that overlap ({self.segments[under].name} and {segment.name}), "
                    "which one label map cannot hold. Choose one, or use read_segments."
                )
            merged[mask] = number
        return merged

    def _find(self, label: int | str) -> Segment | None:
        wanted = str(label).strip().casefold()
        by_name = {segment.name.casefold(): segment for segment in self.declared.values()}
        if isinstance(label, str) and wanted in by_name:
            return by_name[wanted]
        if wanted == ALL_LABELS:
            return None
        if wanted.isdecimal() and (int(wanted) in self.declared or len(self.layers) == 1):
            # A label that a rater did not use is an empty mask, which is a finding.
            return self.declared.get(int(wanted), Segment(wanted, 0, int(wanted)))
        raise self._which(f"has no structure {label!r}.")

    def _which(self, problem: str) -> Exception:
        choices = {segment.name: number for number, segment in self.segments.items()}
        return self.request.question(problem, "label", {"all together": ALL_LABELS, **choices})


def _numbered(segments: tuple[Segment, ...]) -> dict[int, Segment]:
    """Number segments by their values, and make both numbers and names unique across layers."""
    numbered: dict[int, Segment] = {}
    spare = max((segment.value for segment in segments), default=0)
    names = Counter(segment.name.casefold() for segment in segments)
    for segment in segments:
        number = segment.value
        if number in numbered:
            number = spare = spare + 1
        name = segment.name if names[segment.name.casefold()] == 1 else f"{segment.name} ({number})"
        numbered[number] = Segment(name, segment.layer, segment.value)
    return numbered
