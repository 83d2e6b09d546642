"""Changes to a draft design that keep its parts consistent with each other."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, Literal

from silversmith.errors import InputError
from silversmith.phrases import listed
from silversmith.studies.design import Arm, Case, Design, Reference, Structure
from silversmith.studies.questions import Question

Part = Case | Structure | Arm | Question
Group = Literal["cases", "structures", "arms", "questions"]
_MaskNames = Mapping[int, Mapping[Reference, str]]


def put(design: Design, group: Group, name: str | None, part: Part | None) -> Design:
    """Replace the part that has this `name`, add one if that is None, or remove it for None.

    What cases say of a structure follows its new name, and goes when it does.
    """
    parts: list[Part | None] = list(getattr(design, group))
    if name is None:
        parts.append(part)
    else:
        names = [each.name for each in getattr(design, group)]
        if name not in names:
            raise InputError(f"{name} is no longer in the design. Reload the page.")
        parts[names.index(name)] = part
    changes: dict[str, Any] = {group: tuple(filter(None, parts))}
    if group == "structures" and name is not None:
        new = part.name if part else None
        changes["cases"] = tuple(_renamed(case, name, new) for case in design.cases)
    return replace(design, **changes)


def with_images(
    design: Design, images: Iterable[tuple[str, int]], *, structure: str | None = None
) -> Design:
    """Add images, by name and id, as cases for one `structure` or else for all.

    Images that are cases already stay as they are, and equal names are numbered.
    """
    cases = {case.image: case for case in design.cases}
    taken = {case.name.casefold() for case in design.cases}
    for name, image in images:
        if image not in cases:
            numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
            free = next(each for each in numbered if each.casefold() not in taken)
            taken.add(free.casefold())
            cases[image] = Case(free, image, structures=(structure,) if structure else None)
    return replace(design, cases=tuple(cases.values()))


def with_references(design: Design, structure: str, words: str, masks: _MaskNames) -> Design:
    """Give each case, as a structure's reference, its one mask whose name contains `words`.

    `masks` holds the names of each image's masks. A name that is just `words` beats longer ones.
    A case with no such mask or several, or without the structure, stays as it is.
    """
    cases, matched = [], False
    for case in design.cases:
        found = _matches(case, structure, words, masks)
        chosen = {structure: next(iter(found))} if len(found) == 1 else {}
        cases.append(replace(case, references={**case.references, **chosen}))
        matched |= bool(chosen)
    if not matched:
        raise InputError(
            describe_ambiguous(design, structure, words, masks)
            or f"No case has a mask with “{words}” in its name. Check the Data page."
        )
    return replace(design, cases=tuple(cases))


def describe_ambiguous(design: Design, structure: str, words: str, masks: _MaskNames) -> str:
    """Name the cases that `with_references` passes over for their several matches, if any."""
    found = {case.name: _matches(case, structure, words, masks) for case in design.cases}
    unclear = [name for name, matches in found.items() if len(matches) > 1]
    if not unclear:
        return ""
    return (
        f"Nothing was chosen for {listed(unclear)}, where several masks match, such as "
        f"{listed(list(found[unclear[0]].values()))}. Type more of the name, or edit the case."
    )


def _matches(case: Case, structure: str, words: str, masks: _MaskNames) -> dict[Reference, str]:
    if case.structures is not None and structure not in case.structures:
        return {}
    wanted, names = words.strip().casefold(), masks.get(case.image, {}).items()
    exact = {reference: name for reference, name in names if name.casefold() == wanted}
    return exact or {reference: name for reference, name in names if wanted in name.casefold()}


def _renamed(case: Case, old: str, new: str | None) -> Case:
    names = {name: name for name in (*case.references, *(case.structures or ()))} | {old: new or ""}
    return replace(
        case,
        structures=case.structures and tuple(filter(None, map(names.get, case.structures))),
        references={names[name]: each for name, each in case.references.items() if names[name]},
    )
