"""The start of a ``silversmith`` or ``python -m silversmith`` process."""

import atexit
import gc
import sys

from silversmith.cli.main import main


def run() -> None:
    """Run the command line. Most of a small job is importing libraries and tearing them down."""
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    atexit.register(gc.freeze)  # A last search for garbage among them would take 0.4 s.
    if command != "serve":
        gc.set_threshold(100_000)  # Imports make many objects, and no garbage.
    if command not in ("serve", "evaluate"):  # These two run users' code, which may need Dask.
        # xarray imports all of an installed Dask to rule it out, and has no option against that.
        sys.modules["dask"] = None  # type: ignore[assignment]
    main(prog_name="silversmith")


if __name__ == "__main__":
    run()
