"""A cohort: each case's masks by rater, paired by name and never by order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple, Self

from silversmith.cohorts.sources import Bundle, Source, digest
from silversmith.errors import InputError
from silversmith.io.folders import natural_order
from silversmith.phrases import listed

REFERENCE = "reference"
"""The rater that the others of a comparison are scored against."""

_Cells = dict[tuple[str, str], dict[str, Source]]
"""Masks by case and structure, and then by rater."""


class Entry(NamedTuple):
    """One mask. Without a `source` it was expected and is missing."""

    case: str
    rater: str
    source: Source | None
    structure: str = ""


@dataclass(frozen=True, slots=True)
class Case:
    """The unit of work: one scan's masks, or one structure's where each has its own file."""

    name: str
    structure: str
    masks: Mapping[str, Source | Bundle]
    image: Source | None = None

    def sources(self) -> list[Source]:
        masks = (
            m.structures.values() if isinstance(m, Bundle) else [m] for m in self.masks.values()
        )
        return list(filter(None, [*chain.from_iterable(masks), self.image]))

    @property
    def stamp(self) -> str:
        """A digest that changes when any of the files does."""
        masks = {rater: source.stamp for rater, source in self.masks.items()}
        return digest([masks, self.image and self.image.stamp])


FindCase = Callable[[str, str], Case]
"""Takes the names of a case and of a structure, as `Cohort.case` does."""


@dataclass(frozen=True)
class Cohort:
    """Cases and raters, each in natural order.

    Attributes
    ----------
    reference
        Where the raters are methods to be scored against `REFERENCE`, the name that it had.
    notes
        What a user should know about how the files were found.
    """

    cases: Sequence[Case] = field(repr=False)
    raters: tuple[str, ...]
    reference: str | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        entries: Iterable[Entry],
        images: Mapping[str, Source] | None = None,
        *,
        exclude: Collection[str] = (),
        reference: str | None = None,
        notes: Iterable[str] = (),
    ) -> Self:
        """Pair masks by name, leaving out the raters and cases in `exclude`.

        With a `reference`, the others are methods that are to be scored against that rater.
        """
        kept = _without(_spelled_alike(list(entries)), exclude)
        if reference is not None:
            kept = _against(kept, reference)
        cases, structures, raters = (
            sorted({getattr(entry, key) for entry in kept}, key=in_order)
            for key in ("case", "structure", "rater")
        )
        if len(raters) < 2:
            found = f"Only the rater {raters[0]} was" if raters else "No mask was"
            raise InputError(f"{found} found. Give the masks of two or more.")
        mixed = "" in structures and len(structures) > 1
        if mixed and reference is None:
            named = next(entry for entry in kept if entry.structure)
            raise InputError(
                f"Only some masks have a file for each structure, as {named.rater} has for "
                f"{named.structure}. Name the structure of all, as {{structure}} in a pattern does."
            )
        cells: _Cells = {(case, structure): {} for case in cases for structure in structures}
        for case, rater, source, structure in sorted(kept, key=lambda each: in_order(each.rater)):
            if source is not None:
                first = cells[case, structure].setdefault(rater, source)
                if first is not source:
                    raise _two_masks(first, source, rater, case)
        by_folded = {folded(case): image for case, image in (images or {}).items()}
        found_images = {c: (images or {}).get(c) or by_folded.get(folded(c)) for c in cases}
        remarks = [*notes, *_near_misses(cases, "cases"), *_near_misses(raters, "raters")]
        if images and (bare := [case for case in cases if found_images[case] is None]):
            remarks.append(f"No image was found for {listed(bare)}.")
        units = _bundled(cells) if mixed else cells
        paired = [Case(*key, masks, found_images[key[0]]) for key, masks in units.items()]
        return cls(paired, tuple(raters), reference, tuple(remarks))

    @property
    def has_structure_files(self) -> bool:
        return any(case.structure for case in self.cases)

    @property
    def has_reference(self) -> bool:
        return self.reference is not None

    def case(self, name: str, structure: str = "") -> Case:
        """Return the case that holds a structure."""
        for case in self.cases:
            if case.name == name and case.structure in ("", structure):
                return case
        raise InputError(f"The cohort has no case {name} any more. Run it again.")

    def summary(self, raters: str) -> str:
        """List the cases, and the raters under the heading `raters`."""
        cases = list(dict.fromkeys(case.name for case in self.cases))
        pictured = len({case.name for case in self.cases if case.image})
        return (
            f"Cases ({len(cases)}): {listed(cases)}\n{raters} ({len(self.raters)}): "
            f"{listed(self.raters)}\nGrey images: {pictured or 'none'}"
        )


def folded(name: str) -> str:
    """Reduce a name to what people see in it, without capitals, odd spaces or ways to encode ü."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def in_order(name: str) -> tuple[list[tuple[int, str]], str]:
    """Sort naturally, and always in the same way."""
    return natural_order(name), name


def _bundled(cells: _Cells) -> Mapping[tuple[str, str], Mapping[str, Source | Bundle]]:
    """Join each rater's files of single structures, to meet the label maps of the others."""
    files: dict[str, dict[str, dict[str, Source]]] = {case: {} for case, _ in cells}
    for (case, structure), masks in cells.items():
        for rater, source in masks.items():
            own = files[case].setdefault(rater, {})
            own[structure] = source
            if "" in own and len(own) > 1:
                first, second = own.values()
                raise _two_masks(first, second, rater, case)
    return {
        (case, ""): {
            r: raters[r].get("") or Bundle(raters[r]) for r in sorted(raters, key=in_order)
        }
        for case, raters in files.items()
    }


def _two_masks(one: Source, other: Source, rater: str, case: str) -> InputError:
    return InputError(
        f"{one.name} and {other.name} are both the mask of {rater} for case {case}. "
        "Remove one, or tell them apart as raters or structures."
    )


def _spelled_alike(entries: list[Entry]) -> list[Entry]:
    """Take "Ann" and "ann" for the commoner one, unless that puts two masks in one place."""
    for key in ("rater", "structure", "case"):
        uses = Counter(getattr(entry, key) for entry in entries)
        names = sorted(sorted(uses, reverse=True), key=uses.__getitem__)
        spelling = {folded(name): name for name in names}
        if len(spelling) < len(names):
            merged = [e._replace(**{key: spelling[folded(getattr(e, key))]}) for e in entries]
            if len(_places(merged)) == len(_places(entries)):
                entries = merged
    return entries


def _places(entries: list[Entry]) -> set[tuple[str, str, str]]:
    return {(entry.case, entry.rater, entry.structure) for entry in entries}


def _without(entries: list[Entry], exclude: Collection[str]) -> list[Entry]:
    unwanted = {folded(name) for name in exclude}
    known = {folded(name) for entry in entries for name in (entry.case, entry.rater)}
    if unknown := [name for name in exclude if folded(name) not in known]:
        raters = listed(sorted({entry.rater for entry in entries}, key=in_order))
        raise InputError(
            f"There is no rater or case {unknown[0]} to exclude. The raters are {raters}."
        )
    if both := unwanted & {folded(e.case) for e in entries} & {folded(e.rater) for e in entries}:
        raise InputError(
            f"{min(both)} is both a case and a rater. Leave it out of a manifest instead."
        )
    return [e for e in entries if unwanted.isdisjoint((folded(e.case), folded(e.rater)))]


def _against(entries: list[Entry], reference: str) -> list[Entry]:
    """Give the references the name `REFERENCE`, and check that there is something to score."""
    truths = [entry for entry in entries if folded(entry.rater) == folded(reference)]
    methods = [entry for entry in entries if folded(entry.rater) != folded(reference)]
    if not truths or any(entry.rater == REFERENCE for entry in methods):
        raters = listed(sorted({entry.rater for entry in entries}, key=in_order))
        raise InputError(f"It is unclear which of {raters} are the references. Choose them.")
    if {entry.case for entry in methods}.isdisjoint(entry.case for entry in truths):
        example = f", such as {methods[0].case}," if methods else ""
        raise InputError(
            f"No prediction{example} has the name of a reference, such as {truths[0].case}. "
            "Say where the case stands in each name, with a pattern like 'DIR/{case}_seg.nii.gz'."
        )
    return methods + [entry._replace(rater=REFERENCE) for entry in truths]


def _near_misses(names: Sequence[str], what: str) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name in names:
        words = re.findall(r"[^\W\d_]+|\d+", folded(name))
        groups.setdefault(" ".join(word.lstrip("0") for word in words) or name, []).append(name)
    alike = [" and ".join(group) for group in groups.values() if len(group) > 1]
    remark = f"These count as different {what}: {listed(alike)}. Rename them if they are the same."
    return [remark] if alike else []
