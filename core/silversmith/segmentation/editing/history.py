"""The structures as a function of the log: entries go in, and nothing else changes them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from silversmith.errors import InputError
from silversmith.reports.palette import COLORS
from silversmith.segmentation.editing.patch import Patch, box_shape, overlap
from silversmith.segmentation.editing.structures import (
    MOST_STRUCTURES,
    ListStep,
    Structure,
    Voxels,
    VoxelStep,
    checked_color,
    checked_name,
)

FORMAT = 1
LIST_TOOLS = ("add_structure", "rename_structure", "remove_structure")

Entry = Mapping[str, Any]
"""An edit as JSON values, with the voxels that it selected."""

# Bright colours come first, and grey is left out, since masks lie on grey images.
_COLORS = [color.lower() for color in (*COLORS[1:], COLORS[0]) if color[1:3] != color[3:5]]


class History:
    """Named structures, with one undo and redo history for all of them."""

    def __init__(self, shape: tuple[int, ...], names: Iterable[str]) -> None:
        self.shape = shape
        self.listed: tuple[Structure, ...] = ()
        self.log: list[Entry] = []
        self.done: list[VoxelStep | ListStep] = []
        self.undone: list[VoxelStep | ListStep] = []
        for name in names:
            self.listed = self.relisted({"tool": "add_structure", "structure": name})

    def find(self, name: object) -> Structure:
        """Return the structure of that name. An only structure need not be named."""
        for structure in self.listed:
            if name == structure.name or (name is None and len(self.listed) == 1):
                return structure
        names = ", ".join(repr(structure.name) for structure in self.listed)
        remedy = f"Name one of {names}." if names else "Add a structure first."
        raise InputError(f"The structure is {name!r}. {remedy}")

    def next_structure(self) -> tuple[str, str]:
        """Return a name that is free, and the colour that is used least."""
        names = {structure.name.casefold() for structure in self.listed}
        number = len(names) + 1
        while f"structure {number}" in names:
            number += 1
        colors = [structure.color for structure in self.listed]
        return f"Structure {number}", min(_COLORS, key=colors.count)

    def relisted(self, edit: Entry) -> tuple[Structure, ...]:
        """Return the structures as one of `LIST_TOOLS` would leave them."""
        if edit["tool"] == "add_structure":
            if len(self.listed) == MOST_STRUCTURES:
                raise InputError(f"There are {MOST_STRUCTURES} structures. Remove one first.")
            name = checked_name(edit.get("structure"), [other.name for other in self.listed])
            color = checked_color(edit.get("color") or self.next_structure()[1])
            return (*self.listed, Structure(name, color, Voxels(self.shape)))
        old = self.find(edit.get("structure"))
        others = tuple(other for other in self.listed if other is not old)
        if edit["tool"] == "remove_structure":
            return others
        name = checked_name(edit.get("name", old.name), [other.name for other in others])
        new = replace(old, name=name, color=checked_color(edit.get("color") or old.color))
        return tuple(new if other is old else other for other in self.listed)

    def commit(self, entry: Entry) -> None:
        """Carry out an entry and append it to the log. One that is refused changes nothing."""
        if entry.get("format") != FORMAT:
            raise InputError(
                f"The log entry has format {entry.get('format')!r}, and this version reads "
                f"{FORMAT}. Use entries from the editor's log, or update Silversmith."
            )
        match entry["tool"]:
            case "undo":
                self._travel(self.done, self.undone, forward=False)
            case "redo":
                self._travel(self.undone, self.done, forward=True)
            case tool:
                step = self._relist(entry) if tool in LIST_TOOLS else self._draw(entry)
                # An undo that seemed to do nothing would be pressed twice.
                if step is not None:
                    self.done.append(step)
                    self.undone.clear()
        self.log.append(entry)

    def _relist(self, entry: Entry) -> ListStep | None:
        step = ListStep(self.listed, self.relisted(entry))
        self.listed = step.after
        return None if step.after == step.before else step

    def _draw(self, entry: Entry) -> VoxelStep | None:
        voxels = self.find(entry["structure"]).voxels
        chosen = Patch.decode(entry["voxels"])
        whole = tuple(slice(0, size) for size in self.shape)
        if len(chosen.box) != len(whole) or box_shape(overlap(chosen.box, whole)) != (
            chosen.inside.shape
        ):
            raise InputError(
                f"The log draws outside the image, whose shape is {self.shape}. "
                "Check that both belong to this scan."
            )
        present = voxels.array[chosen.box]
        flipped = Patch(
            chosen.box, chosen.inside & present if entry["erase"] else chosen.inside > present
        )
        count = flipped.count
        if not count:
            return None
        added = -count if entry["erase"] else count
        voxels.flip(flipped, added=added, version=len(self.log) + 1)
        encoded = entry["voxels"] if count == chosen.count else flipped.encode()
        return VoxelStep(voxels, encoded, added)

    def _travel(
        self,
        source: list[VoxelStep | ListStep],
        target: list[VoxelStep | ListStep],
        *,
        forward: bool,
    ) -> None:
        if not source:
            return
        step = source.pop()
        target.append(step)
        if isinstance(step, ListStep):
            self.listed = step.after if forward else step.before
        else:
            added = step.added if forward else -step.added
            step.voxels.flip(Patch.decode(step.flipped), added=added, version=len(self.log) + 1)
