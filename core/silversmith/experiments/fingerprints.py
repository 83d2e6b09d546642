"""Hashes that tell later whether values and code are still the same."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import cloudpickle


def digest(*parts: object) -> str:
    """Hash any values."""
    text = json.dumps(parts, sort_keys=True, default=lambda value: cloudpickle.dumps(value).hex())
    return hashlib.sha256(text.encode()).hexdigest()


def hash_files(paths: Iterable[Path]) -> list[str]:
    """Hash the contents of those files that can be read."""
    hashes = []
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashes


def hash_code(file: Path | None) -> list[str]:
    """Hash a source file and those of its kind beside it, which it may call."""
    return hash_files(sorted(file.parent.glob(f"*{file.suffix}"))) if file else []
