"""The adaptive selector beside its rivals: ``python -m benchmarks.selection``."""
