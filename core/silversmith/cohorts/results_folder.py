"""The layout of a folder of results, and its consensus as the reference of a comparison."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from silversmith.cohorts.cohort import REFERENCE, Entry
from silversmith.cohorts.sources import Held, file_stamp
from silversmith.errors import InputError
from silversmith.io.read import read_labels

JOURNAL = ".silversmith-journal"
"""The file that marks a folder of results, which patterns do not descend into."""

MASKS = "consensus"
"""The folder that holds each case's fused masks."""

REPORT = "report.html"
CONVENTIONS = "conventions.json"


def masks_folder(case: str, structure: str) -> Path:
    """Return where a case's consensus goes; with a `structure`, one that was fused on its own."""
    return Path(MASKS, _escaped(case), _escaped(structure))


def fused_masks(
    files: Mapping[str, Path], method: str, *, from_label_maps: bool
) -> Iterator[Entry]:
    """Pick the consensus masks from the results' files, given by their paths within the folder."""
    for name, path in files.items():
        *folders, file = name.split("/")
        if len(folders) > 1 and file.partition(".")[0] == method:
            case, *structure = map(unquote, folders[1:])
            # The options that settle how predictions are read do not concern these files.
            foreground = "light" if file.endswith(".png") else None
            load = partial(read_labels, path, foreground=foreground, name=name)
            held = Held(load, name, file_stamp(path), from_label_maps)
            yield Entry(case, REFERENCE, held, "".join(structure))


def read_consensus(path: Path) -> list[Entry]:
    """Return the fused masks of a folder of results; none for any other path."""
    folder = path.parent if path.name == MASKS else path
    if not (folder / CONVENTIONS).is_file() or not (folder / MASKS).is_dir():
        return []
    try:
        conventions = json.loads((folder / CONVENTIONS).read_bytes())
        method, apart = conventions["settings"]["method"], conventions["file_for_each_structure"]
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{folder / CONVENTIONS} is damaged. Run the consensus again.") from None
    files = {each.relative_to(folder).as_posix(): each for each in (folder / MASKS).rglob("*")}
    masks = {name: file for name, file in sorted(files.items()) if file.is_file()}
    return list(fused_masks(masks, method, from_label_maps=not apart))


def _escaped(name: str) -> str:
    """Return a name that is safe as a folder's, and differs for different names."""
    safe = "".join(c if c.isalnum() else quote(c, safe=" +,()") for c in name)
    return "%2E" + safe[1:] if safe.startswith(".") else safe
