"""The ``[[scans]]`` of a plan: real images and their masks, by path or by pattern."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xarray as xr

from silversmith.cohorts.patterns import expand, is_pattern, stem
from silversmith.errors import InputError
from silversmith.experiments.documents import (
    MASK_KEYS,
    Document,
    check_keys,
    mask_options,
    of_kind,
    path_in,
)
from silversmith.experiments.mistakes import Mistakes
from silversmith.io.read import read_image, read_mask

_READ_KINDS: dict[str, Any] = {"axes": str, "spacing": dict, "transform": str, "resample": bool}
_IMAGE_KINDS: dict[str, Any] = {"member": str, "series": str | int, "channel": int}
"""These choose among an image's contents, and its mask has none to choose from."""

OPTION_KEYS = (*MASK_KEYS, *_READ_KINDS, *_IMAGE_KINDS)


@dataclass(frozen=True)
class ScanFiles:
    """An image and its mask on disk, with the options that they are read with."""

    name: str
    source: str
    image: Path
    mask: Path
    options: Mapping[str, Any]

    def load(self) -> tuple[xr.DataArray, xr.DataArray]:
        def without(keys: Any, path: Path) -> dict[str, Any]:
            kept = {key: value for key, value in self.options.items() if key not in keys}
            return kept | {"name": f"{path.parent.name}/{path.name}"}

        image = read_image(self.image, **without(MASK_KEYS, self.image))
        return image, read_mask(self.mask, image, **without(_IMAGE_KINDS, self.mask))


def find_scans(entry: Document, folder: Path) -> list[ScanFiles]:
    """List the scans of one entry. Those of one file, or one ``{source}``, share their source."""
    check_keys(entry, ["image", "mask", "name", "source", *OPTION_KEYS])
    options = file_options(entry)
    image, mask = (path_in(entry, key, folder) for key in ("image", "mask"))
    if not is_pattern(entry["image"]) or image.exists():
        if absent := [path for path in (image, mask) if not path.exists()]:
            raise InputError(f"{absent[0]} does not exist. Paths start from the plan's folder.")
        name, source = (str(entry.get(key, stem(entry["image"]))) for key in ("name", "source"))
        return [ScanFiles(name, source, image, mask, options)]
    masks = _matches(entry["mask"], folder)
    taken = set(masks.values())
    # A pattern such as {case}.png also fits the masks that lie beside the images.
    images = {k: path for k, path in _matches(entry["image"], folder).items() if path not in taken}
    if odd := images.keys() ^ masks.keys():
        lacking = "mask" if min(odd) in images else "image"
        found = (images | masks)[min(odd)]
        raise InputError(f"{found} has no {lacking}. Add it, or move the file away.")
    scans = []
    for (source, case), path in sorted(images.items()):
        name, shared = f"{source}/{case}".strip("/"), source or str(entry.get("source", case))
        scans.append(ScanFiles(name, shared, path, masks[source, case], options))
    return scans


def file_options(entry: Document) -> dict[str, Any]:
    """The keyword arguments of the readers that an entry gives."""
    mistakes, options = Mistakes(), mask_options(entry)
    for key, kind in (_READ_KINDS | _IMAGE_KINDS).items():
        with mistakes.under(key):
            if key in entry:
                options[key] = of_kind(entry[key], kind)
    mistakes.raise_any()
    return options


def _matches(pattern: str, folder: Path) -> dict[tuple[str, str], Path]:
    found = expand(pattern, ["case", "source"], base=folder).files
    paths = {(keys.get("source", ""), keys.get("case", "")): file.path for keys, file in found}
    if len(paths) < len(found) or ("", "") in paths:
        raise InputError(f"{pattern} does not tell files apart. Put {{case}} where they differ.")
    return paths
