"""From what a user points at, be it a pattern, a manifest, a folder or files, to a cohort."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from silversmith.cohorts.cohort import REFERENCE, Cohort, Entry
from silversmith.cohorts.manifest import TABLE_SUFFIXES, Manifest
from silversmith.cohorts.patterns import SUFFIX, Matches, expand, is_pattern, stem
from silversmith.cohorts.sources import File, Guard, Source, guard_sources, unguarded
from silversmith.errors import InputError
from silversmith.io.load import PathLike

ONLY_CASE = "case"
ONLY_METHOD = "prediction"

_IMAGE_NAMES = ("image", "images", "img", "imaging", "scan", "dicom", "cine")


def find_cohort(
    masks: PathLike | Sequence[PathLike],
    *,
    images: str | None = None,
    exclude: Collection[str] = (),
    base: Path | None = None,
    guard: Guard = unguarded,
) -> Cohort:
    """Find raters' masks, and pair them by name.

    Parameters
    ----------
    masks
        A pattern with ``{rater}``, and usually ``{case}`` and perhaps ``{structure}``; a manifest;
        or the masks of a single case, as a folder or as several files.
    images
        A pattern with ``{case}`` for the grey images, or the name that they have among the masks.
        Files called "image" or "scan" are taken for them anyway.
    exclude
        Raters or cases to leave out.
    base
        Where relative paths start, if not in the working folder.
    guard
        Is shown every path before it is looked at.
    """
    finder = _Finder(base or Path(), guard)
    given = [masks] if isinstance(masks, str | os.PathLike) else list(masks)
    entries, scans, notes = finder.masks([os.fspath(each) for each in given])
    if images and not any(entry.rater.casefold() == images.casefold() for entry in entries):
        scans = finder.images(images, entries)
    cohort = Cohort.of(
        *_apart_from_images(entries, scans, images or ""), exclude=exclude, notes=notes
    )
    for case in cohort.cases if guard is not unguarded else ():
        guard_sources(case.sources(), guard)
    return cohort


def pair_predictions(
    predictions: PathLike,
    references: PathLike,
    *,
    images: str | None = None,
    exclude: Collection[str] = (),
) -> Cohort:
    """Pair predictions with references by name.

    Each side is a folder, whose files' names are the cases; a pattern with ``{case}``, perhaps
    ``{structure}`` and, for predictions, ``{method}``; or a single file.
    """
    finder = _Finder(Path(), unguarded)
    ours = finder.side(os.fspath(predictions), ("case", "structure", "method"))
    theirs = finder.side(os.fspath(references), ("case", "structure"))
    reference_paths = {os.path.normpath(file.path) for _, file in theirs.files}
    predicted = [
        _entry(names, names.get("method", ONLY_METHOD), file)
        for names, file in ours.files
        if "method" not in names or os.path.normpath(file.path) not in reference_paths
    ]
    referenced = [_entry(names, REFERENCE, file) for names, file in theirs.files]
    if {e.case.casefold() for e in predicted}.isdisjoint(e.case.casefold() for e in referenced):
        example = f", such as {predicted[0].case}," if predicted else ""
        raise InputError(
            f"No prediction{example} has the name of a reference, such as {referenced[0].case}. "
            "Say where the case stands in each name, with patterns like 'DIR/{case}_seg.nii.gz'."
        )
    return Cohort.of(
        predicted + referenced,
        finder.images(images, referenced) if images else None,
        exclude=exclude,
        has_reference=True,
        notes=ours.notes + theirs.notes,
    )


@dataclass(frozen=True)
class _Finder:
    base: Path
    guard: Guard

    def masks(self, given: list[str]) -> tuple[list[Entry], dict[str, Source], list[str]]:
        if len(given) != 1:
            return self._one_case(given), {}, []
        text, path = given[0], self._path(given[0])
        if not is_pattern(text):
            self._need(path, text)
            if path.suffix.lower() in TABLE_SUFFIXES:
                manifest = Manifest(path, self.guard)
                return manifest.entries, dict(manifest.images), manifest.notes
            if not path.is_dir():
                raise InputError(f"{text} is one mask. Give several, a pattern or a manifest.")
            if not any(SUFFIX.search(each.name) for each in path.iterdir()):
                raise InputError(
                    f"{text} holds no masks of its own. Say what its folders are, with a pattern "
                    f"like '{PurePath(text, '{case}/{rater}.*')}' or '…/{{rater}}/{{case}}.*'."
                )
            text = str(PurePath(text, "{rater}.*"))
        found = self._expand(text, ("case", "rater", "structure"))
        if "rater" not in found.files[0][0]:
            raise InputError(f"{text} does not say who drew each mask. Put {{rater}} in its place.")
        return [_entry(names, names["rater"], file) for names, file in found.files], {}, found.notes

    def images(self, pattern: str, masks: list[Entry]) -> dict[str, Source]:
        scans: dict[str, Source] = {}
        for names, file in self._expand(pattern, ("case",)).files:
            case = names.get("case", ONLY_CASE)
            if (first := scans.setdefault(case, file)) is not file:
                raise InputError(
                    f"{first.name} and {file.name} are both the image of {case}. Keep one."
                )
        if {case.casefold() for case in scans}.isdisjoint(mask.case.casefold() for mask in masks):
            raise InputError(
                f"{pattern} finds no image for a case such as {masks[0].case}. "
                "Put {case} where the case's name stands."
            )
        return scans

    def side(self, text: str, keys: Sequence[str]) -> Matches:
        if is_pattern(text):
            return self._expand(text, keys)
        path = self._need(self._path(text), text)
        if not path.is_dir():
            return Matches([({}, File(path, text))], [])
        found = expand("**/*.*", (), base=path)
        files = [
            ({"case": stem(f.name)}, File(f.path, f"{path.name}/{f.name}")) for _, f in found.files
        ]
        return Matches(files, found.notes)

    def _one_case(self, given: list[str]) -> list[Entry]:
        paths = [self._need(self._path(text), text).absolute() for text in given]
        names = [stem(path.name) for path in paths]
        if len(set(names)) == 1:
            names = [path.parent.name for path in paths]
        if not names or len(set(names)) < len(names):
            raise InputError(
                "These files do not each have a rater's name of their own. If they are of several "
                "cases, give a pattern in quotes, like 'DIR/{case}/{rater}.nii.gz'."
            )
        files = [File(path, text) for path, text in zip(paths, given, strict=True)]
        return [Entry(ONLY_CASE, name, file) for name, file in zip(names, files, strict=True)]

    def _expand(self, pattern: str, keys: Sequence[str]) -> Matches:
        return expand(pattern, keys, base=self.base, guard=self.guard)

    def _path(self, text: str) -> Path:
        return self.base / Path(text).expanduser()

    def _need(self, path: Path, text: str) -> Path:
        self.guard(path)
        if not path.exists():
            raise InputError(f"{text} does not exist. Check the path.")
        return path


def _apart_from_images(
    entries: list[Entry], scans: dict[str, Source], called: str
) -> tuple[list[Entry], dict[str, Source]]:
    """Move grey images out of the entries. A case that had nothing else stays, as missing."""
    paths = {os.path.normpath(scan.path) for scan in scans.values() if isinstance(scan, File)}
    masks, images = [], dict(scans)
    for entry in entries:
        source, name = entry.source, entry.rater.casefold()
        if name in (called.casefold(), *_IMAGE_NAMES):
            if source and (entry.case not in images or name == called.casefold()):
                images[entry.case] = source
        elif not (isinstance(source, File) and os.path.normpath(source.path) in paths):
            masks.append(entry)
    undrawn = {entry.case for entry in entries} - {entry.case for entry in masks}
    missing = [each._replace(case=case, source=None) for each in masks[:1] for case in undrawn]
    return masks + missing, images


def _entry(names: dict[str, str], rater: str, file: File) -> Entry:
    return Entry(names.get("case", ONLY_CASE), rater, file, names.get("structure", ""))
