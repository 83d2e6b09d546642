"""Folders and zip archives: which files they hold, and which of those are images."""

import os
import re
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from silversmith.errors import InputError
from silversmith.io.detect import detect
from silversmith.io.limits import MAX_FOLDER_BYTES, check_file_count


@dataclass(frozen=True)
class Contents:
    """A folder's files by kind, each in natural order."""

    dicom: list[Path]
    images: list[Path]
    archives: list[Path]
    other: list[Path]


def natural_order(text: str) -> list[tuple[int, str]]:
    """A sort key that puts slice2 before slice10."""
    return [
        (int(part), "") if part.isdecimal() else (-1, part.casefold())
        for part in re.split(r"(\d{1,18})", text)
    ]


def list_files(folder: Path, *, name: str) -> list[Path]:
    """Every file under a folder, without the hidden ones that operating systems leave."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [each for each in folders if not _is_clutter(each)]
        found += [Path(parent, each) for each in files if not _is_clutter(each)]
        check_file_count(name, len(found))
    return sorted(filter(Path.is_file, found), key=lambda path: natural_order(str(path)))


def survey(folder: Path, *, name: str) -> Contents:
    contents = Contents([], [], [], [])
    kinds = {"dicom": contents.dicom, "zip": contents.archives, None: contents.other}
    formats = {path: detect(path) for path in list_files(folder, name=name)}
    # A slice that was lost in copying must be refused, since at either end it leaves no gap.
    slices = {(path.parent, unnumbered(path)) for path, kind in formats.items() if kind == "dicom"}
    for path, kind in formats.items():
        lost = kind is None and (path.parent, unnumbered(path)) in slices
        kinds.get("dicom" if lost else kind, contents.images).append(path)
    return contents


def unnumbered(path: Path) -> str:
    """What is left of a file's name without its numbers, which the slices of a scan share."""
    return re.sub(r"\d+", "", path.name)


def inside(folder: Path, relative: str) -> Path:
    """The place in `folder` for a path from an archive or a browser, which must stay in it."""
    path = PureWindowsPath(relative)  # understands both kinds of slash
    if path.anchor or not path.parts or ".." in path.parts or "\0" in relative:
        raise InputError(f"The path {relative!r} leads outside its folder. Rename that file.")
    return folder.joinpath(*path.parts)


def unpack(archive: Path, folder: Path, *, name: str) -> None:
    """Unpack a zip archive into an existing folder, after checking its paths and its size."""
    try:
        with zipfile.ZipFile(archive) as packed:
            members = [member for member in packed.infolist() if not member.is_dir()]
            _check_members(members, folder, name)
            targets = [inside(folder, member.filename) for member in members]
            for member, target in zip(members, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                # zipfile stops at the size that a member declares, so the check above holds.
                with packed.open(member) as source, target.open("xb") as copy:
                    shutil.copyfileobj(source, copy, 2**20)
    except InputError as error:
        raise error if name in str(error) else InputError(f"{name}: {error}") from None
    except Exception as error:  # zipfile and each of its codecs have their own
        reason = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"{name} cannot be unpacked ({reason}). Zip it again.") from error


def _check_members(members: list[zipfile.ZipInfo], folder: Path, name: str) -> None:
    check_file_count(name, len(members))
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name} is protected by a password. Unpack it yourself first.")
    size = sum(member.file_size for member in members)
    room = min(MAX_FOLDER_BYTES, shutil.disk_usage(folder).free)
    if size > room:
        raise InputError(
            f"{name} expands to {size / 2**30:.1f} GiB, and the limit is {room / 2**30:.1f} GiB. "
            "Zip one scan at a time."
        )


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "DICOMDIR")
