"""Changes to a draft design that keep its parts consistent with each other."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, Literal

from silversmith.errors import InputError
from silversmith.studies.design import Arm, Case, Design, Reference, Structure
from silversmith.studies.questions import Question

Part = Case | Structure | Arm | Question
Group = Literal["cases", "structures", "arms", "questions"]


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


def with_references(
    design: Design, structure: str, words: str, masks: Mapping[int, Mapping[Reference, str]]
) -> Design:
    """Give each case, as a structure's reference, its one mask whose name contains `words`.

    `masks` holds the names of each image's masks. A case without such a mask, or without the
    structure, stays as it is.
    """
    wanted, cases, matched = words.strip().casefold(), [], False
    for case in design.cases:
        found = {
            reference: name
            for reference, name in masks.get(case.image, {}).items()
            if wanted in name.casefold()
            and (case.structures is None or structure in case.structures)
        }
        if len(found) > 1:
            raise InputError(
                f"{case.name} has several masks that match: {', '.join(found.values())}. "
                "Type more of the name."
            )
        chosen = {structure: next(iter(found))} if found else {}
        cases.append(replace(case, references={**case.references, **chosen}))
        matched |= bool(found)
    if not matched:
        raise InputError(f"No case has a mask with “{words}” in its name. Check the Data page.")
    return replace(design, cases=tuple(cases))


def _renamed(case: Case, old: str, new: str | None) -> Case:
    names = {name: name for name in (*case.references, *(case.structures or ()))} | {old: new or ""}
    return replace(
        case,
        structures=case.structures and tuple(filter(None, map(names.get, case.structures))),
        references={names[name]: each for name, each in case.references.items() if names[name]},
    )
