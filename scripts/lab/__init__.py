"""Containerised hosts for the demo, the tests and the benchmarks."""
