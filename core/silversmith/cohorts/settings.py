"""The rules by which a cohort is read, fused and scored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from silversmith.consensus.settings import MAX_ITERATIONS, METHOD, PRIOR, REGION, TIES
from silversmith.errors import InputError
from silversmith.io.settings import ALL_LABELS, FOREGROUND, RESAMPLE, THRESHOLD, ReadOptions
from silversmith.metrics.settings import DRAWN, TOLERANCE
from silversmith.settings import Flag, Setting

SEPARATELY = Flag(
    "separately",
    "Fuse structures separately",
    "Run binary STAPLE on each structure, in place of multi-label STAPLE on all together.",
    default=False,
)

EACH_LABEL = "each"
"""The `label` that takes labels exactly as they are, even where raters share none."""

EVERY_RATER = ""
"""The key of the label mapping that holds for all raters."""

_CHECKED: tuple[Setting[Any], ...] = (
    METHOD, REGION, TIES, MAX_ITERATIONS, SEPARATELY, DRAWN, TOLERANCE, FOREGROUND, RESAMPLE,
)  # fmt: skip
_PAIR = re.compile(r"\s*([^=]*[^=\s])\s*=\s*([^=]*[^=\s])\s*")
_UNNAMED_SEGMENT = re.compile(r"(?:segment[ _]?)?0*([1-9]\d*)")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Everything but the files that a cohort's numbers depend on.

    The attributes that are not listed here are as in `staple`, `compare` and `read_mask`.

    Attributes
    ----------
    method : {"staple", "vote"}
        The consensus that raters are scored against. The vote is always written beside STAPLE.
    prior : float, or mapping of structure to float, optional
        One number holds for every structure.
    separately : bool
        Fuse each structure on its own. Structures that overlap always are.
    label : str, optional
        The only structure to take; ``"all"`` for all labels as one object; or ``"each"``.
    mapping : mapping
        By rater, or under ``""`` for all, what labels become: ``{"ann": {255: 1, 3: 0}}``.
    reading : ReadOptions
        For masks and images alike.
    """

    method: str = METHOD.default
    region: str = REGION.default
    prior: float | Mapping[str, float] | None = None
    ties: str = TIES.default
    max_iterations: int = MAX_ITERATIONS.default
    separately: bool = SEPARATELY.default
    drawn: str = DRAWN.default
    tolerance: float = TOLERANCE.default
    label: str | None = None
    mapping: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    foreground: str | None = FOREGROUND.default
    threshold: float | None = None
    resample: bool = RESAMPLE.default
    reading: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Check a user's options. Those of `ReadOptions` may stand among the others."""
        own = {each.name for each in fields(cls)}
        reading = {name: options.pop(name) for name in options.keys() - own}
        if unknown := reading.keys() - ReadOptions.__optional_keys__:
            raise InputError(f"There is no option {min(unknown)}. Use {', '.join(sorted(own))}.")
        given = {name: value for name, value in options.items() if value is not None}
        given |= {
            each.name: each.check(given[each.name]) for each in _CHECKED if each.name in given
        }
        given["reading"] = dict(given.get("reading", {})) | reading
        given["mapping"] = {
            str(rater).casefold(): {structure_name(a): structure_name(b) for a, b in pairs.items()}
            for rater, pairs in given.get("mapping", {}).items()
        }
        if "threshold" in given:
            given["threshold"] = THRESHOLD.check(given["threshold"])
        if "label" in given:
            given["label"] = structure_name(given["label"]) or None
        if isinstance(prior := given.get("prior"), Mapping):
            given["prior"] = {structure_name(name): PRIOR.check(p) for name, p in prior.items()}
        elif prior is not None:
            given["prior"] = PRIOR.check(prior)
        return cls(**given)

    def changed(self, **options: Any) -> Self:
        """Return these rules with some options replaced."""
        return self.of(**self.to_dict() | options)

    def for_predictions(self) -> Self:
        """Return the rules with which to begin scoring against a consensus made by these."""
        kept = ("drawn", "tolerance", "resample", "reading")
        return self.of(**{name: getattr(self, name) for name in kept})

    def check_label(self, *, found: bool) -> None:
        """Refuse a label that none of the files holds, where all scores would be of nothing."""
        if self.label not in (None, EACH_LABEL, ALL_LABELS) and not found:
            raise InputError(f"No file holds the label {self.label}. Choose one that was drawn.")

    def mapping_of(self, rater: str) -> dict[str, str]:
        """The new name of each label that is renamed for a rater."""
        return {**self.mapping.get(EVERY_RATER, {}), **self.mapping.get(rater.casefold(), {})}

    def check_raters(self, raters: Sequence[str]) -> None:
        """Refuse a mapping for someone who is not there, since it would silently do nothing."""
        if unknown := self.mapping.keys() - {EVERY_RATER, *map(str.casefold, raters)}:
            raise InputError(
                f"Labels are mapped for {min(unknown)}, who is no rater. "
                f"Use a name such as {raters[0]}."
            )

    def to_dict(self) -> dict[str, Any]:
        """Return the rules as JSON values, which `of` takes back."""
        return asdict(self)


def structure_name(label: object) -> str:
    """Return the name by which a label or segment is paired across raters.

    Examples
    --------
    >>> structure_name(" Liver"), structure_name("Segment_2"), structure_name(2)
    ('liver', '2', '2')
    """
    name = str(label).strip().casefold()
    return number[1] if (number := _UNNAMED_SEGMENT.fullmatch(name)) else name


def parse_pairs(text: str) -> dict[str, str]:
    """Read a list such as ``255=1, 2=liver``."""
    pairs: dict[str, str] = {}
    for part in filter(str.strip, re.split("[,;]", text)):
        pair = _PAIR.fullmatch(part)
        if pair is None or structure_name(pair[1]) in pairs:
            raise InputError(
                f"{text!r} is not a list such as 255=1,2=0 that names each label once."
            )
        pairs[structure_name(pair[1])] = structure_name(pair[2])
    return pairs


def parse_mapping(lines: Iterable[str]) -> dict[str, dict[str, str]]:
    """Read label mappings, each for all raters until one is named.

    Examples
    --------
    >>> parse_mapping(["3=0; ann: 1=2; 2=1"])
    {'': {'3': '0'}, 'ann': {'1': '2', '2': '1'}}
    """
    mapping: dict[str, dict[str, str]] = {}
    for line in lines:
        rater = EVERY_RATER
        for part in filter(str.strip, line.split(";")):
            named, colon, pairs = part.rpartition(":")
            rater = named.strip() if colon else rater
            mapping.setdefault(rater, {}).update(parse_pairs(pairs))
    return mapping


def parse_prior(text: str) -> float | dict[str, float | None] | None:
    """Read one chance, or a list such as ``1=0.2, 2=0.05``; no text means the mean vote."""
    if "=" not in text:
        return parse_number(text, PRIOR.name)
    return {name: parse_number(chance, PRIOR.name) for name, chance in parse_pairs(text).items()}


def parse_number(text: str, name: str) -> float | None:
    """Read a number that may be left out."""
    try:
        return float(text) if text.strip() else None
    except ValueError:
        raise InputError(f"{name} is {text!r}. Use a number such as 0.2.") from None
