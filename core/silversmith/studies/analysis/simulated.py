"""A study of simulated readers, for trying the analysis and for checking its intervals."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from silversmith.image import as_mask
from silversmith.studies.questions import STANDARD_QUESTIONS
from silversmith.studies.reads import CaseData, Questionnaire, Read, StudyData
from silversmith.studies.settings import LAYOUT, READERS, SCALE, SILVER_CASES
from silversmith.studies.timing import Times

_SIDE = 96
_WAVES = np.arange(1, 6)
_ANGLES = 90
_LEARNING = -0.15


@dataclass(frozen=True)
class _Habits:
    """How outlines stray with a method, in pixels, and what it is like to use."""

    bias: float
    between_readers: float
    between_cases: float
    wobble: float
    seconds: float
    ease: float


_METHODS = {
    "hand": _Habits(1.0, 0.7, 0.4, 1.4, seconds=240, ease=5),
    "assisted": _Habits(-0.5, 0.3, 0.5, 0.7, seconds=70, ease=7),
}


def simulate_study(
    *,
    readers: int = 7,
    cases: int = 6,
    layout: str = LAYOUT.default,
    rng: int | np.random.Generator | None = None,
) -> StudyData:
    """Simulate readers who outline blobs with two methods, "hand" and "assisted".

    By hand they draw larger, less steadily and more slowly. Readers and cases have effects of
    their own, and each case comes with its truth.

    Examples
    --------
    >>> len(simulate_study(readers=3, cases=2, rng=0).reads)
    12
    """
    readers, cases, layout = READERS.check(readers), SILVER_CASES.check(cases), LAYOUT.check(layout)
    generator = np.random.default_rng(rng)
    normal = generator.normal
    canvas = _Canvas()
    names = [f"blob {number}" for number in range(1, cases + 1)]
    radii = [generator.uniform(24, 30) + 2 * _wobble(generator) for _ in names]
    reads, forms = [], []
    for arm, (method, habits) in enumerate(_METHODS.items()):
        offsets, efforts = normal(0, [[habits.between_cases], [0.2]], (2, cases))
        for seat in range(readers) if layout == "crossover" else range(arm, readers, 2):
            reader = f"simulated {seat + 1}"
            offset, pace = normal([habits.bias, 0], [habits.between_readers, 0.25])
            ease = {"ease of use": _answer(normal(habits.ease, 1.5))}
            forms.append(Questionnaire(reader, method, ease))
            for place, case in enumerate(generator.permutation(cases)):
                outline = radii[case] + offset + offsets[case] + habits.wobble * _wobble(generator)
                effort = pace + efforts[case] + normal(0, 0.2)
                read = Read(
                    reader=reader,
                    case=names[case],
                    structure="blob",
                    method=method,
                    order=place + cases * ((seat + arm) % 2),
                    mask=partial(canvas.mask, outline),
                    times=Times(habits.seconds * np.exp(effort) * (place + 1) ** _LEARNING),
                    answers={
                        "difficulty": _answer(normal(10 - habits.ease + 3 * effort)),
                        "confidence": _answer(normal(7 - 2 * effort)),
                    },
                )
                reads.append(read)
    return StudyData(
        name="Simulated readers",
        methods=list(_METHODS),
        manual="hand",
        reads=reads,
        cases={
            name: CaseData(references={"blob": partial(canvas.mask, outline)}, known_truth=True)
            for name, outline in zip(names, radii, strict=True)
        },
        questions=STANDARD_QUESTIONS,
        questionnaires=forms,
        layout=layout,
        simulated=True,
    )


class _Canvas:
    def __init__(self) -> None:
        y, x = np.indices((_SIDE, _SIDE)) - _SIDE / 2 + 0.3
        self._distances = np.hypot(y, x)
        self._angles = (np.arctan2(y, x) % (2 * np.pi) * _ANGLES / (2 * np.pi)).astype(int)
        self._blank = as_mask(np.zeros((_SIDE, _SIDE), bool), "yx")

    def mask(self, radii: NDArray[np.float64]) -> xr.DataArray:
        return self._blank.copy(deep=False, data=self._distances < radii[self._angles])


def _wobble(generator: np.random.Generator) -> NDArray[np.float64]:
    """Smooth noise of unit variance round a circle."""
    spectrum = np.zeros(_ANGLES // 2 + 1, complex)
    spectrum[_WAVES] = generator.normal(size=(len(_WAVES), 2)) @ [1, 1j]
    return np.asarray(np.fft.irfft(spectrum) * _ANGLES / (2 * np.sqrt(len(_WAVES))))


def _answer(value: float) -> int:
    return min(max(round(value), SCALE[0]), SCALE[-1])
