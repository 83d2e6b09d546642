"""Find files by a pattern such as ``scans/{case}/{rater}.nii.gz``, and read names from them."""

import math
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from silversmith.cohorts.results_folder import JOURNAL
from silversmith.cohorts.sources import File, Guard, unguarded
from silversmith.errors import InputError
from silversmith.io.detect import ENDING
from silversmith.io.limits import check_file_count
from silversmith.phrases import listed

SYNONYMS = dict.fromkeys(["patient", "subject"], "case") | dict.fromkeys(
    ["reader", "annotator", "observer"], "rater"
)
"""Other words that people use for a placeholder, or for a column of a manifest."""

_VOLUME = re.compile(r"\.(?:nii(?:\.gz)?|nrrd|mha)$", re.IGNORECASE)
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*|\?)")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}
# Of two ways to split names, one must fill the grid of cases and raters this much better.
_CLEARLY_FULLER = 1.5


class NoMatchError(InputError):
    """No file fits a pattern."""


@dataclass(frozen=True)
class Matches:
    """The files that fit a pattern, each with its placeholders' values, and what nearly fitted."""

    files: list[tuple[dict[str, str], File]]
    notes: list[str]


def is_pattern(text: str) -> bool:
    return _TOKEN.search(text) is not None


def stem(name: str) -> str:
    """Return a file's name without the ending that tells its format."""
    return ENDING.sub("", name)


def expand(
    pattern: str, keys: Collection[str], *, base: Path | None = None, guard: Guard = unguarded
) -> Matches:
    """Find the files of a pattern, whose placeholders come from `keys`.

    ``*``, ``?`` and ``**/`` match as in a shell. A pattern that ends in ``.*``, or names no
    format, matches every image format, and in the second case DICOM folders too.
    """
    segments = PurePath(pattern).parts
    fixed = next((n for n, each in enumerate(segments) if is_pattern(each)), len(segments) - 1)
    root = (base or Path()) / Path(*segments[:fixed]).expanduser()
    rest = "/".join(segments[fixed:])
    ending = found[0] if (found := ENDING.search(rest)) else ""
    body = stem(rest) if ending else rest.removesuffix(".*")
    splits = [_compile(body, keys, greedy=greedy) for greedy in (False, True)]

    names: list[str] = []
    other_formats: list[str] = []
    barren: list[str] = []
    for name in _walk(root, "", body.split("/"), guard, barren):
        has_format = ENDING.search(name) is not None
        if not splits[0].fullmatch(stem(name)):
            continue
        if has_format:
            (names if name.lower().endswith(ending.lower()) else other_formats).append(name)
        elif body == rest and (root / name).is_dir():
            guard(root / name)
            (barren if _holds_several_scans(root / name) else names).append(name)
        check_file_count(pattern, len(names) + len(other_formats))
    if not names and other_formats:
        other = f"{other_formats[0]} has another format"
        raise InputError(f"No file fits {pattern}. {other}: end the pattern with .* to take it.")
    if not names:
        raise NoMatchError(f"No file fits {pattern}. Check the path, and put it in quotes.")

    taken = set(map(stem, names))
    notes = [
        f"{what}: {listed(sorted(left))}. {remedy}".strip()
        for left, what, remedy in (
            (
                [name for name in other_formats if stem(name) not in taken],
                "These files are left out only because of their format",
                "End the pattern with .* to take them too.",
            ),
            (barren, "These folders hold no file that fits the pattern, and are left out", ""),
        )
        if left
    ]
    values = _split(names, splits, pattern)
    return Matches(
        [(each, File(root / n, n)) for each, n in zip(values, names, strict=True)], notes
    )


def _compile(body: str, keys: Collection[str], *, greedy: bool) -> re.Pattern[str]:
    """Where a name can be split in several ways, `greedy` gives earlier placeholders the more."""
    decided, seen, parts = "+}" in body, set(), []
    for token in _TOKEN.split(body):
        key = token[1:-1].rstrip("+").casefold()
        key = key if key in keys else SYNONYMS.get(key, key)
        if not _TOKEN.fullmatch(token):
            parts.append(re.escape(token))
        elif token in _WILDCARDS:
            parts.append(_WILDCARDS[token])
        elif key not in keys:
            allowed = ", ".join(f"{{{each}}}" for each in keys)
            raise InputError(f"The pattern has {token}, which stands for nothing. Use {allowed}.")
        else:
            takes_more = token.endswith("+}") if decided else greedy
            parts.append(
                f"(?P={key})" if key in seen else f"(?P<{key}>[^/]+{'?' * (not takes_more)})"
            )
            seen.add(key)
    return re.compile("".join(parts), re.IGNORECASE)


def _walk(
    root: Path, inside: str, segments: Sequence[str], guard: Guard, barren: list[str]
) -> Iterator[str]:
    """Yield the paths at the pattern's depth that may fit, and collect folders without any."""
    folder = root / inside
    guard(folder)
    if not folder.is_dir() or (inside and (folder / JOURNAL).exists()):
        return
    try:
        entries = [
            entry for entry in os.scandir(folder) if not entry.name.startswith((".", "__MAC"))
        ]
    except PermissionError:
        raise InputError(f"The folder {folder} may not be read. Check its permissions.") from None
    if segments[0] == "**":
        yield from _walk(root, inside, segments[1:] or ["*"], guard, [])
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(root, f"{inside}{entry.name}/", segments, guard, [])
        return
    loose = re.compile(".*".join(map(re.escape, _TOKEN.split(segments[0])[::2])), re.IGNORECASE)
    if len(segments) == 1:
        fitting = [inside + entry.name for entry in entries if loose.fullmatch(stem(entry.name))]
        if inside and not any(ENDING.search(name) or (root / name).is_dir() for name in fitting):
            barren.append(inside)
        yield from fitting
        return
    below = [entry.name for entry in entries if entry.is_dir() and loose.fullmatch(entry.name)]
    if inside and not below:
        barren.append(inside)
    for name in below:
        yield from _walk(root, f"{inside}{name}/", segments[1:], guard, barren)


def _holds_several_scans(folder: Path) -> bool:
    """Tell a folder of other cases or masks from one of slices."""
    entries = [each for each in os.scandir(folder) if not each.name.startswith(".")]
    return sum(each.is_dir() or _VOLUME.search(each.name) is not None for each in entries) > 1


def _split(names: list[str], splits: list[re.Pattern[str]], pattern: str) -> list[dict[str, str]]:
    """Read the placeholders, choosing how to split names like ``case_01_ann`` or else asking."""
    short, long = (
        [found.groupdict() for name in names if (found := split.fullmatch(stem(name)))]
        for split in splits
    )
    if short == long:
        return short
    cells = [_grid_cells(reading) for reading in (short, long)]
    if min(cells) < math.inf and max(cells) >= _CLEARLY_FULLER * min(cells):
        return short if cells[0] < cells[1] else long
    name, *readings = next(
        each for each in zip(names, short, long, strict=True) if each[1] != each[2]
    )
    ways = [", ".join(f"{key} {value}" for key, value in each.items()) for each in readings]
    raise InputError(
        f"{name} fits {pattern} in two ways: {ways[0]}; or {ways[1]}. Put a + after the "
        "placeholder that takes the longer name, as in {case+} or {rater+}."
    )


def _grid_cells(reading: list[dict[str, str]]) -> float:
    """Count the cells of the grid that a reading spans. One with a single row is no cohort."""
    sides = [len({each[key] for each in reading}) for key in reading[0]]
    return math.prod(sides) if min(sides) > 1 else math.inf
