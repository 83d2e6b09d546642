"""What every benchmark shares: the figure it reports, and how time and memory are measured."""

import ctypes
import gc
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Figure:
    """One measurement, with the peer's in the same unit and the target where there is one.

    With a peer, the bounds apply to the ratio of the peer's value to ours; without, to the value.
    """

    job: str
    value: float
    unit: str = "s"
    peer: str = ""
    peer_value: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float | None:
        return None if self.peer_value is None else self.peer_value / self.value

    @property
    def met(self) -> bool:
        judged = self.value if self.ratio is None else self.ratio
        low = -math.inf if self.at_least is None else self.at_least
        high = math.inf if self.at_most is None else self.at_most
        return low <= judged <= high

    def row(self) -> str:
        """The figure as a row of a Markdown table."""
        unit = f" {self.unit}".rstrip() if self.ratio is None else "x"
        bounds = [("≥", self.at_least), ("≤", self.at_most)]
        target = ", ".join(f"{sign} {bound:g}{unit}" for sign, bound in bounds if bound is not None)
        cells = [
            self.job,
            f"{_rounded(self.value)} {self.unit}".rstrip(),
            "" if self.ratio is None else f"{self.peer}: {_rounded(self.peer_value)} {self.unit}",
            "" if self.ratio is None else f"{_rounded(self.ratio)}x",
            target if self.met else f"{target} **missed**",
        ]
        return "| " + " | ".join(cells) + " |"


def seconds(work: Callable[[], object], *, repeat: int = 3, warm: bool = True) -> float:
    """The shortest of `repeat` runs, after one that warms caches and compiled code."""
    if warm:
        work()
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    """How far `work` raises this process's resident memory, native code included. Needs Linux."""
    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)  # freed memory would be reused without being counted
    Path("/proc/self/clear_refs").write_text("5")
    before = _status_bytes("VmRSS")
    work()
    return _status_bytes("VmHWM") - before


def _status_bytes(key: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(key))


def _rounded(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
