"""The start of a ``silversmith`` or ``python -m silversmith`` process."""

import gc
import sys

from silversmith.cli.main import main

# Most of a small job is spent importing. These commands run no one else's code.
_BRIEF = {"info", "synthesize", "watershed", "compare", "consensus", "study"}


def run() -> None:
    """Run the command line."""
    if sys.argv[1:2] != ["serve"]:
        gc.set_threshold(100_000)  # Imports make many objects, and no garbage.
    if _BRIEF.intersection(sys.argv[1:2]):
        # Where Dask is installed, xarray would import all of it to rule it out.
        sys.modules["dask"] = None  # type: ignore[assignment]
    main(prog_name="silversmith")


if __name__ == "__main__":
    run()
