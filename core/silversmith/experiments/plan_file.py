"""Read a plan from its TOML file, with the scans, library and shapes that it names."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr
from charset_normalizer import from_bytes

from silversmith.cohorts.patterns import expand, is_pattern, stem
from silversmith.cohorts.shape_files import read_shape
from silversmith.errors import InputError
from silversmith.experiments import documents
from silversmith.experiments.documents import Document, check_keys, of_kind, path_in, tables_in
from silversmith.experiments.external import MaskOptions
from silversmith.experiments.images import Images, RealImages, SilverImages
from silversmith.experiments.keys import Mistakes, PlanError, listed
from silversmith.experiments.plan import Plan
from silversmith.experiments.settings import KIND, SIDE
from silversmith.grid import GRID_DIMS, Grid
from silversmith.io.read import read_image, read_mask
from silversmith.io.settings import ReadOptions
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.settings import SEED
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.storage import load_library

_LARGEST_PLAN = 10 * 2**20
_READ_KEYS = tuple(key for key in ReadOptions.__annotations__ if key != "name")
_OPTION_KEYS = (*MaskOptions.__annotations__, *_READ_KEYS)
_USUAL_SIZE = [256, 256]


@dataclass(frozen=True)
class ScanFiles:
    """An image and its mask on disk, with the options that they are read with."""

    name: str
    source: str
    image: Path
    mask: Path
    options: Mapping[str, Any]

    def load(self) -> tuple[xr.DataArray, xr.DataArray]:
        reading = {key: value for key, value in self.options.items() if key in _READ_KEYS}
        image = read_image(self.image, **reading)
        # These choose among the image's contents, and the mask has none to choose from.
        masking = {
            k: v for k, v in self.options.items() if k not in ("series", "member", "channel")
        }
        return image.rename(self.name), read_mask(self.mask, image, **masking).rename(self.name)


def read_plan(path: str | PathLike[str]) -> Plan:
    """Read a plan and check all of it. Paths in it start from its own folder.

    Raises
    ------
    InputError
        With a line for each mistake, under its key.
    """
    path = Path(path).absolute()
    document = _parse(path)
    return documents.from_document(
        document, lambda: _images(document, path.parent), folder=path.parent
    )


def _parse(path: Path) -> dict[str, Any]:
    if not path.is_file() or path.stat().st_size > _LARGEST_PLAN:
        raise InputError(f"{path} is not a file of at most 10 MB. Give the path of a TOML plan.")
    text = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    lines = str(text or "").splitlines()
    if text is None:
        raise InputError(f"{path.name} is not text. Save the plan as UTF-8.")
    try:
        return tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        found = re.search(r"line (\d+)", str(error))
        line = f" The line is: {lines[int(found[1]) - 1].strip()[:200]!r}." if found else ""
        raise InputError(
            f"{path.name} is not valid TOML: {error}.{line} Put text in straight quotes, write "
            "paths with /, and numbers with a decimal point."
        ) from None


def _images(document: Document, folder: Path) -> Images:
    mistakes, scans, real = Mistakes(), [], False
    with mistakes.under(""):
        settings = documents.silver_settings(document)
    with mistakes.under("images"):
        table = of_kind(document.get("images", {}), dict)
        with mistakes.under("images.kind"):
            real = KIND.check(table.get("kind", KIND.default)) == "real"
    with mistakes.under("scans"):
        for number, entry in enumerate(tables_in(document.get("scans", [])), 1):
            with mistakes.under(f"scans[{number}]"):
                scans += _scans(entry, folder)
    mistakes.raise_any()
    if not scans and "library" not in table:
        raise PlanError({"scans": "There are none. Add [[scans]], or give images.library."})
    if real:
        unused = [f"images.{key}" for key in table if key != "kind"]
        if unused := unused + [key for key in ("synthesis", "placement") if key in document]:
            raise PlanError(dict.fromkeys(unused, "Real images have no use for it. Leave it out."))
        with mistakes.under("scans"):
            return RealImages(scans, seed=settings.get("seed", SEED.default))
    else:
        library, shapes = _ingredients(table, scans, folder)
        with mistakes.under("images"):
            return SilverImages(library, shapes, **settings)
    raise mistakes.error


def _scans(entry: Document, folder: Path) -> list[ScanFiles]:
    check_keys(entry, ["image", "mask", "name", "source", *_OPTION_KEYS])
    options = {key: entry[key] for key in _READ_KEYS if key in entry} | documents.mask_options(
        entry
    )
    image, mask = (path_in(entry, key, folder) for key in ("image", "mask"))
    if not is_pattern(entry["image"]) or image.exists():
        name = str(entry.get("name", stem(entry["image"])))
        return [
            ScanFiles(name, str(entry.get("source", stem(entry["image"]))), image, mask, options)
        ]
    masks = _matches(entry["mask"], folder)
    mask_paths = set(masks.values())
    # A pattern such as {case}.png also fits the masks that lie beside the images.
    images = {
        k: path for k, path in _matches(entry["image"], folder).items() if path not in mask_paths
    }
    if odd := images.keys() ^ masks.keys():
        lacking = "mask" if min(odd) in images else "image"
        found = (images | masks)[min(odd)]
        raise InputError(f"{found} has no {lacking}. Add it, or move the file away.")
    return [
        ScanFiles(
            "/".join(filter(None, key)),
            key[0] or str(entry.get("source", key[1])),
            path,
            masks[key],
            options,
        )
        for key, path in sorted(images.items())
    ]


def _matches(pattern: str, folder: Path) -> dict[tuple[str, str], Path]:
    found = expand(pattern, ["case", "source"], base=folder).files
    paths = {(keys.get("source", ""), keys.get("case", "")): file.path for keys, file in found}
    if len(paths) < len(found) or ("", "") in paths:
        raise InputError(
            f"{pattern} does not tell its files apart. Put {{case}} where they differ."
        )
    return paths


def _ingredients(
    table: Document, scans: list[ScanFiles], folder: Path
) -> tuple[TextureLibrary, list[Shape | xr.DataArray]]:
    mistakes, library, pairs = Mistakes(), TextureLibrary(), []
    with mistakes.under("images.library"):
        if "library" in table:
            library = load_library(folder / Path(of_kind(table["library"], str)).expanduser())
    with mistakes.under("scans"):
        for scan in scans:
            pairs.append(scan.load())
            before = len(library.items)
            items = library.add_outlines(pairs[-1:], rng=0).items
            library = library.add(*(replace(item, source=scan.source) for item in items[before:]))
    shapes: list[Shape | xr.DataArray] = [mask for _, mask in pairs]
    with mistakes.under("images.size"):
        grid = _grid(table.get("size"), Grid.of(pairs[0][0]) if pairs else None)
    mistakes.raise_any()
    with mistakes.under("images.shapes"):
        if "shapes" in table or not shapes:
            shapes = []
            for number, entry in enumerate(listed(table.get("shapes", "blob")), 1):
                with mistakes.under(f"images.shapes[{number}]"):
                    shapes.append(_shape(entry, grid, folder))
    mistakes.raise_any()
    return library, shapes


def _grid(size: object, first: Grid | None) -> Grid:
    """The grid of built-in shapes and polygons: the first scan's, or one with its spacing."""
    if first and size is None:
        return first
    lengths = [SIDE.check(each) for each in of_kind(_USUAL_SIZE if size is None else size, list)]
    if not 2 <= len(lengths) <= len(GRID_DIMS):
        raise InputError(f"It is {size}. Give 2 to 4 lengths, such as [38, 512, 512].")
    like: dict[str, Any] = {"spacing": first.spacing, "unit": first.unit} if first else {}
    return Grid.create(GRID_DIMS[-len(lengths) :], lengths, **like)


def _shape(entry: object, grid: Grid, folder: Path) -> Shape:
    table = {"file": entry} if isinstance(entry, str) else entry
    options = dict(check_keys(table, ["file", "name", *_OPTION_KEYS]))
    path = path_in(options, "file", folder)
    text = options.pop("file")
    name = str(options.pop("name", stem(text)))
    if path.suffix == ".json":
        try:
            shape = Shape.from_dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is missing or damaged. Keep it as it was saved.") from error
    else:
        shape = Shape.of(read_shape(text, grid, folder=folder, **options))
    return replace(shape, mask=shape.mask.rename(name))
