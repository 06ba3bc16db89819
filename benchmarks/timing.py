"""Timing a feature beside its peer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"


def best_time(call: Callable[[], object], budget: float = 0.5) -> float:
    """Return the shortest time in seconds of warm calls made within `budget`."""
    call()
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass(frozen=True)
class Timing:
    """One row of the table. The target is met if ours / peer is at most `limit`."""

    name: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    limit: float | None = None
