"""The largest inputs that are read. Each is checked from headers, before anything is decoded."""

import math
from collections.abc import Iterable

from silversmith.errors import InputError

MAX_VALUES = 2**31
"""Voxels times channels in one image: a 512 x 512 CT of 8,192 slices."""

MAX_BYTES = 8 * 2**30
"""Decoded bytes in one image."""

MAX_FILES = 100_000
"""Files in one folder, archive or upload."""

MAX_FOLDER_BYTES = 32 * 2**30
"""Bytes that one archive expands to, or that one upload holds."""

MAX_TABLE_BYTES = 256 * 2**20
"""Bytes in one table, after unpacking if it is a workbook."""


def check_size(name: str, shape: Iterable[int], itemsize: int) -> None:
    """Refuse an image whose header claims no voxels, or too many."""
    sizes = [int(size) for size in shape]
    claim = f"{name} claims {' x '.join(map(str, sizes))} values"
    if not sizes or min(sizes) < 1:
        raise InputError(f"{claim}, so its header is damaged. Export it again.")
    count = math.prod(sizes)
    if count > MAX_VALUES or count * itemsize > MAX_BYTES:
        raise InputError(
            f"{claim} ({count * itemsize / 1e9:.1f} GB), and the limit is {MAX_VALUES:,} values or "
            f"{MAX_BYTES // 2**30} GiB. Crop it, or export it again if its header is damaged."
        )


def check_file_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{name} holds more than {MAX_FILES:,} files. Give one scan's at a time.")
