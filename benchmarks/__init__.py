"""Speed, memory and validity, measured beside peers. Run ``python -m benchmarks``."""
