"""Simulated screening studies with known markers."""

from ._screening import make_screening_data

__all__ = ["make_screening_data"]
