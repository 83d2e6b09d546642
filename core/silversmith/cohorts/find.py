"""From what a user points at, be it a pattern, a manifest, a folder or files, to a cohort."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from silversmith.cohorts.affixes import without_affixes
from silversmith.cohorts.cohort import REFERENCE, Cohort, Entry, folded
from silversmith.cohorts.manifest import TABLE_SUFFIXES, Manifest
from silversmith.cohorts.patterns import Matches, NoMatchError, expand, is_pattern, stem
from silversmith.cohorts.sources import File, Guard, Source, guard_sources, unguarded
from silversmith.errors import InputError
from silversmith.io.detect import DICOM_ENDINGS, ENDING
from silversmith.io.load import PathLike

ONLY_CASE = "case"
ONLY_METHOD = "prediction"

IMAGE = "image"
"""The rater under which a grey image may stand among masks."""

_IMAGE_NAMES = (IMAGE, "images", "imagestr", "imagests", "img", "imaging", "scan", "dicom", "cine")


def find_cohort(
    masks: PathLike | Sequence[PathLike],
    *,
    images: str | None = None,
    exclude: Collection[str] = (),
    reference: str | None = None,
    known: Sequence[Entry] = (),
    base: Path | None = None,
    guard: Guard = unguarded,
) -> Cohort:
    """Find raters' masks, and pair them by name.

    Parameters
    ----------
    masks
        A pattern with ``{rater}``, and usually ``{case}`` and perhaps ``{structure}``; a manifest;
        a folder for each rater; or the masks of a single case, as a folder or as several files.
    images
        A pattern with ``{case}`` for the grey images, or the name that they have among the masks.
        Files called "image" or "scan" are taken for them anyway.
    exclude
        Raters or cases to leave out.
    reference
        The rater that the others are to be scored against, in place of being fused.
    known
        Masks from elsewhere, such as a consensus. Beside them a pattern needs no ``{rater}``.
    base
        Where relative paths start, if not in the working folder.
    guard
        Is shown every path before it is looked at.
    """
    finder = _Finder(base or Path(), guard)
    given = [masks] if isinstance(masks, str | os.PathLike) else list(masks)
    entries = finder.masks([os.fspath(each) for each in given], ONLY_METHOD if known else None)
    cohort = finder.cohort([*entries, *known], images, exclude, reference)
    for case in cohort.cases if guard is not unguarded else ():
        guard_sources(case.sources(), guard)
    return cohort


def pair_predictions(
    predictions: PathLike,
    references: PathLike | Sequence[Entry],
    *,
    images: str | None = None,
    exclude: Collection[str] = (),
) -> Cohort:
    """Pair predictions with references by name.

    Each side is a folder, whose files' names are the cases; a pattern with ``{case}``, perhaps
    ``{structure}`` and, for predictions, ``{method}``; or a single file. References may also be
    masks that have been found already.
    """
    finder = _Finder(Path(), unguarded)
    if isinstance(references, str | os.PathLike):
        references = finder.side(os.fspath(references), ("case", "structure"), REFERENCE)
    taken = {os.path.normpath(e.source.path) for e in references if isinstance(e.source, File)}
    found = finder.side(os.fspath(predictions), ("case", "structure", "method"), ONLY_METHOD)
    predicted = [e for e in found if e.rater == ONLY_METHOD or not _is_among(e.source, taken)]
    return finder.cohort([*predicted, *references], images, exclude, REFERENCE)


@dataclass(frozen=True)
class _Finder:
    """Finds masks, and collects the `scans` and the `notes` that it meets on the way."""

    base: Path
    guard: Guard
    scans: dict[str, Source] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def masks(self, given: list[str], only_rater: str | None) -> list[Entry]:
        if len(given) != 1:
            return self._several(given)
        text, path = given[0], self._path(given[0])
        if not is_pattern(text):
            self._need(path, text)
            if path.suffix.lower() in TABLE_SUFFIXES:
                manifest = Manifest(path, self.guard)
                self.scans.update(manifest.images)
                self.notes.extend(manifest.notes)
                return manifest.entries
            if not path.is_dir():
                raise InputError(f"{text} is one mask. Give several, a pattern or a manifest.")
            if not any(ENDING.search(each.name) for each in path.iterdir()):
                raise InputError(
                    f"{text} holds no masks of its own. Say what its folders are, with a pattern "
                    f"like '{PurePath(text, '{case}/{rater}.*')}' or '…/{{rater}}/{{case}}.*'."
                )
            text = str(PurePath(text, "{case}.*" if only_rater else "{rater}.*"))
        entries = self.side(text, ("case", "rater", "structure", "method"), only_rater or "")
        if not entries[0].rater:
            raise InputError(f"{text} does not say who drew each mask. Put {{rater}} in its place.")
        return entries

    def side(self, text: str, keys: Sequence[str], rater: str) -> list[Entry]:
        """Find the masks of a pattern, folder or file. They are `rater`'s, unless it names one."""
        if is_pattern(text):
            found = self._expand(text, keys)
            self.notes.extend(found.notes)
            return [_entry(names, rater, file) for names, file in found.files]
        path = self._need(self._path(text), text)
        if not path.is_dir():
            return [Entry(ONLY_CASE, rater, File(path, text))]
        try:
            files = [file for _, file in expand("**/*.*", (), base=path, guard=self.guard).files]
        except NoMatchError:
            raise InputError(f"{text} holds no masks. Check the path.") from None
        return [Entry(stem(f.name), rater, File(f.path, f"{path.name}/{f.name}")) for f in files]

    def cohort(
        self,
        entries: list[Entry],
        images: str | None,
        exclude: Collection[str],
        reference: str | None,
    ) -> Cohort:
        entries, notes = without_affixes(entries)
        is_name = images and any(folded(entry.rater) == folded(images) for entry in entries)
        scans = self._images(images, entries) if images and not is_name else self.scans
        return Cohort.of(
            *_apart_from_images(entries, scans, images or ""),
            exclude=exclude,
            reference=reference,
            notes=[*self.notes, *notes],
        )

    def _images(self, pattern: str, masks: list[Entry]) -> dict[str, Source]:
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

    def _several(self, given: list[str]) -> list[Entry]:
        """Take each path for one rater's: their mask of one case, or a folder of their cases."""
        paths = [self._need(self._path(text), text).absolute() for text in given]
        names = [stem(path.name) for path in paths]
        if len(set(names)) == 1:
            names = [path.parent.name for path in paths]
        if not names or len(set(names)) < len(names):
            raise InputError(
                "These files do not each have a rater's name of their own. If they are of several "
                "cases, give a pattern in quotes, like 'DIR/{case}/{rater}.nii.gz'."
            )
        if all(map(Path.is_dir, paths)) and max(map(_images_in, paths)) > 1:
            sides = zip(given, names, strict=True)
            return [entry for text, name in sides for entry in self.side(text, (), name)]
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
        elif not _is_among(source, paths):
            masks.append(entry)
    undrawn = {entry.case for entry in entries} - {entry.case for entry in masks}
    missing = [each._replace(case=case, source=None) for each in masks[:1] for case in undrawn]
    return masks + missing, images


def _is_among(source: Source | None, paths: Collection[str]) -> bool:
    return isinstance(source, File) and os.path.normpath(source.path) in paths


def _images_in(folder: Path) -> int:
    """Count the files that each hold a whole image, as DICOM slices do not."""
    endings = (ENDING.search(each.name) for each in folder.iterdir() if each.name[0] != ".")
    return sum(ending[0].lower() not in DICOM_ENDINGS for ending in endings if ending)


def _entry(names: dict[str, str], rater: str, file: File) -> Entry:
    rater = names.get("rater") or names.get("method") or rater
    return Entry(names.get("case", ONLY_CASE), rater, file, names.get("structure", ""))
