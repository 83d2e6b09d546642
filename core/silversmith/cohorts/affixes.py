"""Pair names that differ only by a word that all of one rater's files carry, such as ``_pred``."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile

from silversmith.cohorts.cohort import Entry, folded
from silversmith.phrases import listed

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W_]+")


def without_affixes(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """Shorten the cases of raters who share none with the others, if they then do, and say so."""
    raters_of_case = Counter(case for case, _ in {(folded(e.case), e.rater) for e in entries})
    paired = {entry.rater for entry in entries if raters_of_case[folded(entry.case)] > 1}
    groups: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        groups["" if entry.rater in paired else entry.rater].add(entry.case)
    if len(groups) < 2:
        return entries, []

    used = Counter(word for cases in groups.values() for word in _words(cases))
    shared = {word for word, count in used.items() if count > 1}
    short = {case: new for cases in groups.values() for case, new in _shortened(cases, shared)}
    meetings = Counter(
        name for each in groups.values() for name in {folded(short[c]) for c in each}
    )
    renamed = {
        case: short[case]
        for cases in groups.values()
        if any(meetings[folded(short[case])] > 1 for case in cases)
        for case in cases
    }
    dropped = sorted(_words(renamed) - _words(renamed.values()))
    if not dropped:
        return entries, []
    example = min(case for case, new in renamed.items() if case != new)
    note = f"Files were paired without {listed(dropped)} in their names: {example} is case "
    shortened = [entry._replace(case=renamed.get(entry.case, entry.case)) for entry in entries]
    return shortened, [f"{note}{renamed[example]}."]


def _words(names: Iterable[str]) -> set[str]:
    return {folded(word) for name in names for word in _WORD.findall(name)}


def _shortened(cases: Collection[str], shared: set[str]) -> list[tuple[str, str]]:
    """Cut the words that begin or end every name and that are not `shared` with other raters."""

    def is_affix(column: tuple[re.Match[str], ...]) -> bool:
        words = {folded(word[0]) for word in column}
        return len(words) == 1 and words.isdisjoint(shared)

    split = [list(_WORD.finditer(case)) for case in cases]
    head, tail = (
        len(list(takewhile(is_affix, zip(*(words[::way] for words in split), strict=False))))
        for way in (1, -1)
    )
    if not 0 < head + tail < min(map(len, split)):
        return [(case, case) for case in cases]
    pairs = [
        (case, case[words[head].start() : words[-1 - tail].end()])
        for case, words in zip(cases, split, strict=True)
    ]
    # Where the only number would go, it is the case's, and case 1 must not meet case 2.
    numbered = all(_DIGIT.search(new) or not _DIGIT.search(case) for case, new in pairs)
    return pairs if numbered else [(case, case) for case in cases]
