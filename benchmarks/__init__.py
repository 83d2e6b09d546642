"""Speed, memory and validity, measured beside peers. Run ``python -m benchmarks``."""

import sys
from pathlib import Path

# Benchmarks drive the app with the tests' own helpers.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
