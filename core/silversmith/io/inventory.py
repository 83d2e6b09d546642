"""Sort a folder of uploaded files into the scans that it holds."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Self

from silversmith.errors import InputError
from silversmith.io.detect import DETACHED_HEADERS, ENDING, header_of
from silversmith.io.folders import natural_order, survey, unpack
from silversmith.io.load import could_be_slices
from silversmith.io.settings import STACK


@dataclass(frozen=True)
class Source:
    """A file or folder that holds one scan.

    Attributes
    ----------
    name
        Its path as the user knows it.
    options
        What is known of how to read it.
    """

    name: str
    path: Path
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """The name without its format's ending."""
        return ENDING.sub("", self.name) or self.name

    def with_options(self, **options: Any) -> Self:
        return replace(self, options={**self.options, **options})


@dataclass(frozen=True, eq=False)
class Question:
    """Something that only the user can settle. Each of its `choices` gives the sources to read.

    Attributes
    ----------
    option
        The reading option that the choices differ in, if there is one.
    """

    text: str
    choices: Mapping[str, Sequence[Source]]
    option: str = ""


@dataclass
class Inventory:
    """What a folder holds. `skipped` names the files that are no images, such as reports."""

    sources: list[Source] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def take_inventory(folder: Path) -> Inventory:
    """List the scans in a scratch folder, which is rearranged so that each has its own path."""
    found = Inventory()
    contents = survey(folder, name="The upload")
    for archive in contents.archives:
        try:
            _unpack_in_place(archive, archive.relative_to(folder).as_posix())
        except InputError as error:
            found.refusals.append(str(error))
    if contents.archives:
        contents = survey(folder, name="The upload")

    def source(path: Path) -> Source:
        return Source(path.relative_to(folder).as_posix(), path)

    found.refusals += [
        f"{source(archive).name} is an archive in an archive. Unpack the outer one first."
        for archive in contents.archives
    ]
    headed = {path.parent for path in contents.images if path.suffix.lower() in DETACHED_HEADERS}
    for path in contents.other:
        meant = ENDING.search(path.name) or (path.parent == folder and folder not in headed)
        if not header_of(path):
            # Reading what was meant as an image says what is wrong with it.
            found.sources += [source(path)] if meant else []
            found.skipped += [] if meant else [source(path).name]
    beside: dict[Path, list[Source]] = defaultdict(list)
    for path in contents.images:
        beside[path.parent].append(source(path))
    groups = [
        *_dicom_groups(folder, contents.dicom, found.skipped),
        *map(_pictures, beside.values()),
    ]
    for group in groups:
        if isinstance(group, Question):
            found.questions.append(group)
        else:
            found.sources += group
    found.sources.sort(key=lambda each: natural_order(each.name))
    return found


def _unpack_in_place(archive: Path, name: str) -> None:
    """Replace an archive by a folder of its content, or by nothing if it cannot be unpacked."""
    draft = Path(mkdtemp(prefix=".", dir=archive.parent))  # hidden until it is whole
    try:
        unpack(archive, draft, name=name)
    finally:
        archive.unlink()
    target = archive.with_suffix("")
    # Zipping a folder puts that folder into the archive.
    content = draft / target.name if [p.name for p in draft.iterdir()] == [target.name] else draft
    content.rename(archive if target.exists() else target)


def _pictures(images: list[Source]) -> list[Source] | Question:
    """The images of one folder. Numbered pictures may be the slices of one volume."""
    if not could_be_slices([image.path for image in images]):
        return images
    name = images[0].name.rpartition("/")[0] or images[0].title.rstrip("0123456789_- ") or "Slices"
    folder = _gather([image.path for image in images], images[0].path.parent)
    return Question(
        f"The {len(images)} pictures from {images[0].name} on are numbered like slices.",
        {
            "separate pictures": images,
            "the slices of one volume": [Source(name, folder, {"member": STACK})],
        },
    )


def _dicom_groups(
    root: Path, paths: list[Path], skipped: list[str]
) -> Iterator[list[Source] | Question]:
    """A source for each series, and a question where several share a folder."""
    if not paths:
        return
    from silversmith.io.formats.dicom.catalogue import sort_into_series

    homes: dict[Path, dict[str, Source]] = defaultdict(dict)
    ranked, pixelless = sort_into_series(paths)
    skipped += [f"{path.relative_to(root)} (DICOM contours, plan or report)" for path in pixelless]
    for series in ranked:
        home = Path(os.path.commonpath([path.parent for path in series.paths]))
        if series.is_segmentation:
            yield [Source(path.relative_to(root).as_posix(), path) for path in series.paths]
        elif len(series.paths) == 1:
            [path] = series.paths
            words = f"{path.name}, {series.title}"
            homes[home][words] = Source(path.relative_to(root).as_posix(), path)
        else:
            name = home.relative_to(root).joinpath(series.title).as_posix()
            words = f"{series.title} {series.description}".strip() + f", {len(series.paths)} files"
            words += f" ({len(homes[home]) + 1})" * (words in homes[home])
            homes[home][words] = Source(name, _gather(series.paths, home))
    for home, sources in homes.items():
        each = list(sources.values())
        place = "The upload" if home == root else home.relative_to(root).as_posix()
        if len(each) > 1:
            choices = {words: [source] for words, source in sources.items()}
            yield Question(
                f"{place} holds {len(each)} DICOM series.", choices | {"all of them": each}
            )
        elif home != root and each[0].path.is_dir():
            yield [Source(place, each[0].path)]
        else:
            yield each


def _gather(paths: list[Path], home: Path) -> Path:
    """A new folder with links to these files alone, at their paths below `home`."""
    folder = Path(mkdtemp(prefix=".", dir=home))
    for path in paths:
        link = folder / path.relative_to(home)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    return folder
