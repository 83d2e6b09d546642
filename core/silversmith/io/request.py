"""What a format's reader is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from silversmith.errors import AmbiguousInputError, InputError

Item = TypeVar("Item")

_LISTED = 12


def problem_of(question: AmbiguousInputError) -> str:
    """What a `Request.question` found, without the option, for where its choices are buttons."""
    return str(question).rpartition(f" Set {question.option} (--")[0] or str(question)


@dataclass(frozen=True)
class Request:
    """A file or folder, with the user's `ReadOptions`."""

    path: Path
    name: str
    member: str | None = None
    series: str | int | None = None
    axes: str | None = None
    spacing: Mapping[str, float] | None = None
    channel: int | None = None
    transform: str | None = None
    resample: bool = False

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.name} {problem}")

    def question(self, problem: str, option: str, choices: Mapping[str, Any]) -> InputError:
        """The error that asks for `option`. `choices` maps plain words to its values."""
        offered = [
            words if words.split(":")[0] == str(value) else f"{value} ({words})"
            for words, value in choices.items()
        ]
        if len(offered) > _LISTED:
            offered[_LISTED:] = [f"or one of {len(offered) - _LISTED} more"]
        flag = [value is True for value in choices.values()] == [True]
        remedy = f" {next(iter(choices))}" if flag else f": {'; '.join(offered)}"
        return AmbiguousInputError(
            f"{self.name} {problem} Set {option} (--{option}) to{remedy}.",
            option=option,
            choices=choices,
        )

    def choose_series(self, found: Mapping[str, tuple[str, Item]]) -> Item:
        """Pick from what the file holds, given as ``{key: (description, item)}``."""
        if str(self.series) in found:
            return found[str(self.series)][1]
        if len(found) == 1 and self.series is None:
            return next(iter(found.values()))[1]
        problem = "holds several images." if self.series is None else f"has no {self.series!r}."
        raise self.question(problem, "series", {words: key for key, (words, _) in found.items()})

    def need_slice_step(self, axes: str, spacing: Mapping[str, float]) -> None:
        """Ask where pixels are calibrated but slices are not, since any guess would pass as mm."""
        if "z" in axes and "x" in spacing and "z" not in {**spacing, **(self.spacing or {})}:
            raise self.question(
                "gives the size of its pixels but not the distance between its slices.",
                "spacing",
                {"as far apart as the pixels": {"z": spacing["x"]}},
            )

    def companion(self, relative: str) -> Path:
        """The data file that a header names. An uploaded header must not reach other files."""
        named = PureWindowsPath(relative)  # understands both kinds of slash
        path = self.path.parent.joinpath(*named.parts)
        # In a dataset that is kept as links, such as DataLad's, the header is a link too.
        linked_away = not path.resolve().is_relative_to(self.path.parent.resolve())
        if named.anchor or ".." in named.parts or (linked_away and not self.path.is_symlink()):
            raise self.refusal(
                f"keeps its data in {relative}, outside its own folder. Put the data file beside "
                "the header, and name it there without a path."
            )
        if not path.is_file():
            raise self.refusal(f"keeps its data in {relative}, which is missing. Add that file.")
        return path
