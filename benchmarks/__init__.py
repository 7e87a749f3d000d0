"""Timings beside peers. These are never tests. Run them with ``python -m benchmarks``."""
