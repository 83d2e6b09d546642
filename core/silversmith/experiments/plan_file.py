"""Read a plan from its TOML file, with the scans, library and shapes that it names."""

import json
import math
import re
import tomllib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from silversmith.cohorts.patterns import stem
from silversmith.cohorts.shape_files import read_shape
from silversmith.errors import InputError
from silversmith.experiments import documents
from silversmith.experiments.documents import Document, check_keys, of_kind, path_in, tables_in
from silversmith.experiments.images import Images, RealImages, SilverImages
from silversmith.experiments.mistakes import Mistakes, PlanError, values_in
from silversmith.experiments.plan import Plan
from silversmith.experiments.scan_files import OPTION_KEYS, ScanFiles, file_options, find_scans
from silversmith.experiments.scans import Pair, collect_tissue
from silversmith.experiments.settings import KIND, SIDE
from silversmith.grid import GRID_DIMS, Grid
from silversmith.io.text import decode
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.settings import SEED
from silversmith.synthesis.shapes import Shape
from silversmith.synthesis.storage import load_library

_LARGEST_PLAN = 10 * 2**20
_USUAL_SIZE = [256, 256]
_LARGEST_GRID = 2**28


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
    lines = decode(path.read_bytes(), path.name).splitlines()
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
                scans += find_scans(entry, folder)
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


def _ingredients(
    table: Document, scans: list[ScanFiles], folder: Path
) -> tuple[TextureLibrary, list[Shape | xr.DataArray]]:
    mistakes, library = Mistakes(), TextureLibrary()
    pairs: list[Pair] = []
    with mistakes.under("images.library"):
        if "library" in table:
            library = load_library(folder / Path(of_kind(table["library"], str)).expanduser())
    with mistakes.under("scans"):
        library, pairs = collect_tissue(scans, library)
    shapes: list[Shape | xr.DataArray] = [mask for _, mask in pairs]
    with mistakes.under("images.size"):
        grid = _grid(table.get("size"), Grid.of(pairs[0][0]) if pairs else None)
    mistakes.raise_any()
    with mistakes.under("images.shapes"):
        if "shapes" in table or not shapes:
            shapes = []
            for number, entry in enumerate(values_in(table.get("shapes", "blob")), 1):
                with mistakes.under(f"images.shapes[{number}]"):
                    shapes.append(_shape(entry, grid, folder))
    mistakes.raise_any()
    return library, shapes


def _grid(size: object, first: Grid | None) -> Grid:
    """The grid of built-in shapes and polygons: the first scan's, or one with its spacing."""
    if first and size is None:
        return first
    lengths = [SIDE.check(each) for each in of_kind(_USUAL_SIZE if size is None else size, list)]
    if not 2 <= len(lengths) <= len(GRID_DIMS) or math.prod(lengths) > _LARGEST_GRID:
        raise InputError(
            f"It is {size}. Give 2 to 4 lengths, such as [38, 512, 512], with at most "
            f"{_LARGEST_GRID:,} voxels in all."
        )
    like: dict[str, Any] = {"spacing": first.spacing, "unit": first.unit} if first else {}
    return Grid.create(GRID_DIMS[-len(lengths) :], lengths, **like)


def _shape(entry: object, grid: Grid, folder: Path) -> Shape:
    table = {"file": entry} if isinstance(entry, str) else entry
    table = check_keys(table, ["file", "name", *OPTION_KEYS])
    path, text = path_in(table, "file", folder), table["file"]
    if path.suffix == ".json":
        try:
            shape = Shape.from_dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is missing or damaged. Keep it as it was saved.") from error
    else:
        shape = Shape.of(read_shape(text, grid, folder=folder, **file_options(table)))
    return replace(shape, mask=shape.mask.rename(str(table.get("name", stem(text)))))
