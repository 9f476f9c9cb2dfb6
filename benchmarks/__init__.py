"""Benchmarks. `python -m benchmarks --corpus DIR` runs them all; `python -m benchmarks.NAME` runs one."""
