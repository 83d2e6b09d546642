"""The plan that runs an experiment again: every default spelled out, and its inputs beside it."""

import json
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w

from silversmith.experiments.documents import to_document
from silversmith.experiments.fingerprints import digest
from silversmith.experiments.functions import UNSAVED
from silversmith.experiments.images import RealImages, SilverImages
from silversmith.experiments.plan import Plan
from silversmith.experiments.scan_files import ScanFiles
from silversmith.io.write import replacing, write
from silversmith.synthesis.storage import SUFFIX, save_library
from silversmith.threads import cached_property

MANIFEST = "manifest.toml"
INPUTS = "inputs"


class Manifest:
    """A plan's TOML text, and the files that it refers to, which are named by their content."""

    def __init__(self, plan: Plan) -> None:
        self._document = to_document(plan)
        self._inputs: dict[str, Callable[[Path], object]] = {}
        if isinstance(plan.images, SilverImages):
            self._add_silver(plan.images)
        else:
            self._add_real(plan.images)

    @cached_property
    def text(self) -> str:
        # A setting that TOML cannot hold, such as an object, is at least named.
        plain = json.loads(json.dumps(self._document, default=repr))
        for segmenter in plain["segmenters"]:
            segmenter["settings"] = {k: _without_none(v) for k, v in segmenter["settings"].items()}
        return f"# Written by Silversmith {version('silversmith')}\n{tomli_w.dumps(plain)}"

    @property
    def instructions(self) -> str:
        text = f"To run this experiment again: silversmith evaluate {MANIFEST} --out again."
        if self._inputs:
            text += f" It needs the folder {INPUTS} beside it, which holds pixels of real scans."
        if any(UNSAVED in each.get("function", "") for each in self._document["segmenters"]):
            text += f" First save your function in {UNSAVED}, since it had no importable home."
        return text

    def write(self, folder: Path) -> None:
        for name, save in self._inputs.items():
            with replacing(folder / name) as draft:
                save(draft)
        with replacing(folder / MANIFEST) as draft:
            draft.write_text(self.text, encoding="utf-8")

    def _input(self, kind: str, content: str, suffix: str, save: Callable[[Path], object]) -> str:
        name = f"{INPUTS}/{kind}-{content[:12]}{suffix}"
        self._inputs[name] = save
        return name

    def _add_silver(self, images: SilverImages) -> None:
        library, shapes = images.library, []
        for name, shape in zip(images.shape_names, images.outlines, strict=True):
            text = json.dumps(shape.to_dict())
            save = partial(Path.write_text, data=text)
            shapes.append({"file": self._input("shape", digest(text), ".json", save), "name": name})
        file = self._input("library", library.fingerprint, SUFFIX, partial(save_library, library))
        self._document["images"] |= {"library": file, "shapes": shapes}

    def _add_real(self, images: RealImages) -> None:
        def save(index: int, part: int, path: Path) -> None:
            write(images.case(index)[:2][part], path)

        entries: list[dict[str, Any]] = []
        for index, scan in enumerate(images.scans):
            entry = {"name": images.origin(index).case, "source": scan.source}
            if isinstance(scan, ScanFiles):
                entry |= {"image": str(scan.image), "mask": str(scan.mask), **scan.options}
            else:
                for part, key in enumerate(("image", "mask")):
                    content = digest(images.fingerprint, index)
                    entry[key] = self._input(key, content, ".nc", partial(save, index, part))
            entries.append(entry)
        self._document["scans"] = entries


def _without_none(value: object) -> object:
    if isinstance(value, list):
        return list(map(_without_none, value))
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items()}
    return "None" if value is None else value
