"""A plan as plain values and back, apart from the files or arrays that hold its images."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

import xarray as xr

from silversmith.errors import InputError
from silversmith.experiments.external import Command, Imported, MaskOptions
from silversmith.experiments.functions import Function
from silversmith.experiments.images import Images, SilverImages
from silversmith.experiments.installed import installed
from silversmith.experiments.methods import Method
from silversmith.experiments.mistakes import Mistakes, check_known
from silversmith.experiments.plan import PLAN_SETTINGS, Plan, Segmenter
from silversmith.experiments.rules import FailureRule, StartRule
from silversmith.experiments.settings import FACTORS, IMAGE_COUNT, MIX_SOURCES
from silversmith.io.settings import FOREGROUND, THRESHOLD
from silversmith.settings import Setting
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.settings import OPTION_SETTINGS, PLACEMENT_SETTINGS, SEED
from silversmith.synthesis.shapes import Shape

Document = Mapping[str, Any]
Kind = TypeVar("Kind")

VERSION = 1

_TOP_KEYS = (
    *("version", "title", "seed", *(setting.name for setting in PLAN_SETTINGS)),
    *("images", "scans", "synthesis", "placement", "start", "failure", "robustness", "segmenters"),
)
_IMAGES_KEYS = ("kind", "library", "shapes", "size", "count", "mix_sources")
MASK_KEYS = tuple(MaskOptions.__annotations__)
_METHOD_KEYS = {
    "method": (),
    "function": (),
    "command": ("format", "folder", *MASK_KEYS),
    "results": MASK_KEYS,
}
_KIND_NAMES: dict[type, str] = {
    str: "text in quotes",
    dict: "a table",
    list: "a list",
    int: "a whole number",
    bool: "true or false",
}


def to_document(plan: Plan) -> dict[str, Any]:
    """Describe a plan with all its defaults, so that later releases run the same experiment."""
    images = plan.images
    document = {"version": VERSION, "title": plan.title, "seed": images.seed}
    document |= {setting.name: getattr(plan, setting.name) for setting in PLAN_SETTINGS}
    if isinstance(images, SilverImages):
        options = asdict(images.options) | {"model": images.resolved_options.model}
        document["images"] = {"count": images.count, "mix_sources": images.mix_sources}
        document["synthesis"] = {name: v for name, v in options.items() if v is not None}
        document |= {"placement": asdict(images.placement)} if images.placement else {}
    else:
        document["images"] = {"kind": "real"}
    document |= {"start": asdict(plan.start), "failure": asdict(plan.failure)}
    document |= {"robustness": dict(plan.robustness)} if plan.robustness else {}
    return document | {"segmenters": list(map(_segmenter_document, plan.segmenters))}


def from_document(document: Document, images: Callable[[], Images], *, folder: Path) -> Plan:
    """Build a plan, or raise a `PlanError` with all its mistakes. Paths start from `folder`."""
    if document.get("version", VERSION) != VERSION:
        raise InputError(
            f"The plan has version {document['version']!r}, and this Silversmith reads version "
            f"{VERSION}. Upgrade Silversmith."
        )
    mistakes = Mistakes()
    parts: dict[str, Any] = {}
    with mistakes.under(""):
        check_keys(document, _TOP_KEYS)
    with mistakes.under(""):
        parts |= _checked(document, PLAN_SETTINGS)
    with mistakes.under("title"):
        parts["title"] = of_kind(document.get("title", "Experiment"), str)
    with mistakes.under(""):
        parts["images"] = images()
    for key, rule in (("start", StartRule), ("failure", FailureRule)):
        with mistakes.under(key):
            names = [each.name for each in fields(rule)]
            parts[key] = rule(**check_keys(document.get(key, {}), names))
    with mistakes.under("robustness"):
        parts["robustness"] = check_keys(document.get("robustness", {}), FACTORS)
    parts["segmenters"] = []
    with mistakes.under("segmenters"):
        for number, entry in enumerate(tables_in(document.get("segmenters", [])), 1):
            with mistakes.under(f"segmenters[{number}]"):
                parts["segmenters"].append(_segmenter(entry, folder))
    if "images" in parts:
        with mistakes.under(""):
            plan = Plan(**parts)
    mistakes.raise_any()
    return plan


def silver_settings(document: Document) -> dict[str, Any]:
    """The keyword arguments of `SilverImages` that a plan gives."""
    mistakes = Mistakes()
    settings: dict[str, Any] = {}
    with mistakes.under(""):
        settings |= _checked(document, [SEED])
    with mistakes.under("images"):
        table = check_keys(document.get("images", {}), _IMAGES_KEYS)
        settings |= _checked(table, [IMAGE_COUNT, MIX_SOURCES])
    groups = (
        ("synthesis", "options", Options, OPTION_SETTINGS),
        ("placement", "placement", Placement, PLACEMENT_SETTINGS),
    )
    for key, keyword, kind, declared in groups:
        with mistakes.under(key):
            if key in document:
                table = check_keys(document[key], [setting.name for setting in declared])
                settings[keyword] = kind(**_checked(table, declared))
    mistakes.raise_any()
    return settings


def silver_images(
    document: Document, library: TextureLibrary, shapes: Sequence[Shape | xr.DataArray]
) -> SilverImages:
    return SilverImages(library, shapes, **silver_settings(document))


def check_keys(table: object, known: Collection[str]) -> dict[str, Any]:
    """Return a table, unless it has a key that means nothing."""
    mistakes, checked = Mistakes(), of_kind(table, dict)
    for key in checked:
        with mistakes.under(key):
            check_known(key, known, "key")
    mistakes.raise_any()
    return checked


def of_kind(value: object, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        found = "missing" if value is None else repr(value)
        raise InputError(f"It is {found}. Give {_KIND_NAMES.get(kind, 'text or a number')}.")
    return value


def tables_in(value: object) -> list[dict[str, Any]]:
    """Return the tables of ``[[key]]``, or the only one of ``[key]``."""
    return [of_kind(each, dict) for each in (value if isinstance(value, list) else [value])]


def path_in(table: Document, key: str, folder: Path) -> Path:
    """Return the path that a key gives, from the plan's own folder."""
    mistakes = Mistakes()
    with mistakes.under(key):
        path = folder / Path(of_kind(table.get(key), str)).expanduser()
    mistakes.raise_any()
    return path


def mask_options(table: Document) -> dict[str, Any]:
    label = {"label": table["label"]} if "label" in table else {}
    return label | _checked(table, [FOREGROUND, THRESHOLD])


def _checked(table: Document, settings: Iterable[Setting[Any]]) -> dict[str, Any]:
    mistakes, values = Mistakes(), {}
    for setting in settings:
        if setting.name in table:
            with mistakes.under(setting.name):
                values[setting.name] = setting.check(table[setting.name])
    mistakes.raise_any()
    return values


def _segmenter(entry: Document, folder: Path) -> Segmenter:
    kinds = [key for key in _METHOD_KEYS if key in entry]
    if len(kinds) != 1:
        raise InputError(
            f"It has the keys {', '.join(entry) or '(none)'}. Give exactly one of "
            f'{", ".join(_METHOD_KEYS)}, such as method = "watershed".'
        )
    (kind,), mistakes = kinds, Mistakes()
    for key in entry.keys() - {kind, "name", "settings", *_METHOD_KEYS[kind]}:
        with mistakes.under(key):
            raise InputError(f"A segmenter has no such key. Write settings.{key} for a setting.")
    with mistakes.under("name"):
        name = of_kind(entry.get("name", ""), str)
    with mistakes.under("settings"):
        settings = of_kind(entry.get("settings", {}), dict)
    with mistakes.under(""):
        options = mask_options(entry)
    mistakes.raise_any()
    with mistakes.under(kind):
        method = _method(kind, entry, folder, options)
    mistakes.raise_any()
    return Segmenter(method, settings, name=name)


def _method(kind: str, entry: Document, folder: Path, options: dict[str, Any]) -> Method:
    if kind == "command":
        words = entry[kind] if isinstance(entry[kind], str) else of_kind(entry[kind], list)
        options |= {"format": entry["format"]} if "format" in entry else {}
        return Command(words, folder=folder / str(entry.get("folder", "")), **options)
    text = of_kind(entry[kind], str)
    if kind == "method":
        return installed(text)
    if kind == "results":
        return Imported(path_in(entry, kind, folder), **options)
    return Function(str(path_in(entry, kind, folder)) if ".py:" in text else text)


def _segmenter_document(segmenter: Segmenter) -> dict[str, Any]:
    settings = {name: each if len(each) > 1 else each[0] for name, each in segmenter.grid.items()}
    return {"name": segmenter.name, **segmenter.method.document, "settings": settings}
