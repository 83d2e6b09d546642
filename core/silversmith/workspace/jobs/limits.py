"""What the jobs of a workspace may take from the people who are using it."""

import time
from pathlib import Path

import psutil

from silversmith.workspace.workspace import Workspace

_SHARE_OF_MEMORY = 0.7
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_budget(workspace: Workspace) -> int:
    """Return the bytes that all running jobs may use together."""
    return int(workspace.setting("memory_budget") or _SHARE_OF_MEMORY * _machine_memory())


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.3g} GB"


def hold_batches(workspace: Workspace, seconds: float = 30) -> None:
    """Pause batch jobs at their next step, for `seconds` at least and twice that at most.

    Call it again and again while someone is being timed; most calls only read. The hold lapses
    by itself, so a reader who walks away or a server that dies holds nothing up.
    """
    if (workspace.setting("batches_held_until") or 0) < time.time() + seconds:
        workspace.set_setting("batches_held_until", time.time() + 2 * seconds)


def batches_held(workspace: Workspace) -> bool:
    """Return whether batch jobs are paused by `hold_batches`."""
    return time.time() < float(workspace.setting("batches_held_until") or 0)


def _machine_memory() -> int:
    total = psutil.virtual_memory().total
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    return total if limit == "max" else min(total, int(limit))
