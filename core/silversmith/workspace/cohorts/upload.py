"""Prepare uploaded files for keeping."""

from collections.abc import Iterator
from pathlib import Path

from silversmith.cohorts.manifest import TABLE_SUFFIXES
from silversmith.errors import InputError
from silversmith.io.detect import DICOM_ENDINGS, ENDING, detect, header_of
from silversmith.io.folders import list_files
from silversmith.io.inventory import Source, take_inventory
from silversmith.io.read import read_segments
from silversmith.io.write import SEGMENTATION, write, write_segmentation
from silversmith.workspace.sources import read_source


def files_to_keep(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield the name and the place of each image and table, with archives unpacked.

    DICOM is saved anew under its old name, since its headers identify the patient. Each place
    holds its content until the next is yielded.
    """
    inventory = take_inventory(folder)
    if inventory.refusals:
        raise InputError(inventory.refusals[0])
    for question in inventory.questions:
        if _is_dicom(next(iter(question.choices.values()))[0].path):
            raise InputError(f"{question.text} Upload only one series in each folder.")
    for path in list_files(folder, name="The upload"):
        kind, name = detect(path), path.name.lower()
        # A damaged image is kept too, or it would pass for a missing one.
        wanted = kind or ENDING.search(name) or name.endswith(TABLE_SUFFIXES) or header_of(path)
        if wanted and kind != "dicom" and not name.endswith(DICOM_ENDINGS):
            yield path.relative_to(folder).as_posix(), path
    for source in inventory.sources:
        if _is_dicom(source.path) or source.name.lower().endswith(DICOM_ENDINGS):
            name = f"{source.name}/image.nrrd" if source.path.is_dir() else source.name
            yield name, _without_headers(source, folder)


def _is_dicom(path: Path) -> bool:
    return path.is_dir() or detect(path) == "dicom"


def _without_headers(source: Source, folder: Path) -> Path:
    content = read_source(source, None)
    if content.kind == "image":
        return write(content.first, folder / ".converted.nrrd")
    segments = read_segments(source.path, name=source.name)
    return write_segmentation(segments, folder / f".converted{SEGMENTATION}")
