"""How a single case fails without taking the batch with it."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, TypeVar

from silversmith.errors import InputError

Case = TypeVar("Case")
Result = TypeVar("Result")

# A worker process sets this, so that its supervisor knows when to end it.
announce_limit: ContextVar[Callable[[float | None], None]] = ContextVar(
    "announce_limit", default=lambda _seconds: None
)


@dataclass(frozen=True)
class Failure:
    """What a case gives in place of a result.

    Attributes
    ----------
    kind
        ``"error"`` for an exception, ``"crash"`` for the death of the worker, or ``"timeout"``.
    message
        The cause, in words for the user.
    """

    kind: Literal["error", "crash", "timeout"]
    message: str

    @classmethod
    def timeout(cls, seconds: float) -> "Failure":
        """Describe a case that outran its time limit."""
        return cls("timeout", f"No result within the time limit of {seconds:g} s.")


class CaseFailedError(Exception):
    """Ends a case with exactly this failure."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Fail the current case if the block takes longer than `seconds`.

    A worker process is ended on the spot, with whatever it started. A thread cannot be ended, so
    there the case fails once the block is over.
    """
    announce = announce_limit.get()
    announce(seconds)
    began = time.monotonic()
    try:
        yield
    finally:
        announce(None)
    if time.monotonic() - began > seconds:
        raise CaseFailedError(Failure.timeout(seconds))


def attempt(work: Callable[[Case], Result], case: Case) -> Result | Failure:
    """Call ``work(case)`` and turn what it raises into a `Failure`."""
    try:
        return work(case)
    except CaseFailedError as error:
        return error.failure
    except InputError as error:
        return Failure("error", str(error))
    except (Exception, SystemExit) as error:
        return Failure("error", describe(error))


def describe(error: BaseException) -> str:
    """Give an exception's type and text on one line."""
    return " ".join("".join(traceback.format_exception_only(error)).split())
