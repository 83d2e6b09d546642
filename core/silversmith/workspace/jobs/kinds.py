"""How a job's function is named in the queue, and found again after a restart.

A kind of job is any module-level function whose name ends in ``_job``. It takes a `Job` and
keyword arguments that are JSON values, and returns a JSON value.
"""

import pkgutil
from collections.abc import Callable
from typing import Any, Concatenate

from silversmith.workspace.jobs.job import Job

JobFunction = Callable[Concatenate[Job, ...], Any]


def kind_of(function: JobFunction) -> str:
    """Return the name under which `function` is queued."""
    return _checked(f"{function.__module__}:{function.__qualname__}")


def function_of(kind: str) -> JobFunction:
    """Import the function of a queued job."""
    function: JobFunction = pkgutil.resolve_name(_checked(kind))
    return function


def _checked(kind: str) -> str:
    name = kind.partition(":")[2]
    if not (name.isidentifier() and name.endswith("_job")):
        raise TypeError(f"{kind} is not a module-level function with a name that ends in _job.")
    return kind
