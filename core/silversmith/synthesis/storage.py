"""A texture library as one file: a ZIP of a JSON index and plain arrays, with no pickle."""

import json
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np

from silversmith.errors import InputError
from silversmith.synthesis.library import Item, TextureLibrary, item_parts
from silversmith.synthesis.patches import Patch
from silversmith.synthesis.samples import Sample
from silversmith.synthesis.strips import Strip

SUFFIX = ".sslib"
VERSION = 1
LARGEST_LIBRARY = 4 * 2**30
"""Bytes, once unpacked."""

_INDEX = "library.json"
_KINDS: dict[str, type[Item]] = {kind.__name__: kind for kind in (Patch, Strip, Sample)}


def save_library(library: TextureLibrary, file: str | PathLike[str] | IO[bytes]) -> None:
    """Write a library to a path or an open binary file. Equal libraries give equal bytes."""
    entries = []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, item in enumerate(library.items):
            facts, arrays = item_parts(item)
            entries.append({"kind": type(item).__name__, "facts": facts, "arrays": list(arrays)})
            for name, array in arrays.items():
                with archive.open(f"{number}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        with archive.open(_INDEX, "w") as member:
            member.write(json.dumps({"version": VERSION, "items": entries}).encode())


def load_library(file: str | PathLike[str] | IO[bytes], *, name: str = "") -> TextureLibrary:
    """Read a library that `save_library` wrote. `name` is what messages call the file."""
    name = name or (Path(file).name if isinstance(file, str | PathLike) else "The file")
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > LARGEST_LIBRARY:
                raise InputError(
                    f"{name} unpacks to {size / 2**30:.1f} GB, and a library may have "
                    f"{LARGEST_LIBRARY // 2**30}. Split it into smaller ones."
                )
            index = json.loads(archive.read(_INDEX))
            if index["version"] != VERSION:
                raise InputError(
                    f"{name} has format version {index['version']}, and this Silversmith reads "
                    f"version {VERSION}. Upgrade Silversmith."
                )
            items = (_read_item(archive, *numbered) for numbered in enumerate(index["items"]))
            return TextureLibrary(tuple(items))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check its path.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        MemoryError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{name} is not a texture library, or is damaged. Export the library again."
        ) from error


def _read_item(archive: zipfile.ZipFile, number: int, entry: dict[str, Any]) -> Item:
    arrays: dict[str, Any] = {}
    for name in entry["arrays"]:
        with archive.open(f"{number}/{name}.npy") as member:
            arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
    return _KINDS[entry["kind"]](**arrays, **entry["facts"])
