"""Time every feature: ``python -m benchmarks [AREA ...]``, with ``.[bench]``.

Prints a Markdown table for each area, that is, for each module of ``speed/``.
"""

import argparse
import importlib
import pkgutil
import warnings
from pathlib import Path

from threadpoolctl import threadpool_limits

from .timing import Timing

AREAS = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent / "speed")])]


def row(timing: Timing) -> str:
    ratio = target = ""
    if timing.peer_seconds:
        share = timing.seconds / timing.peer_seconds
        ratio = f"{share:.3g}"
        if timing.limit:
            target = f"{timing.limit:.3g}" + (
                "" if share <= timing.limit else " MISSED"
            )
    cells = timing.name, f"{timing.seconds * 1e3:.4g}", timing.peer, ratio, target
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(AREAS)}")
    warnings.simplefilter("ignore")
    for area in parser.parse_args().areas or AREAS:
        module = importlib.import_module(f".speed.{area}", __package__)
        print(f"\n## {area}\n\n| Call | ms | Peer | Ours / peer | At most |")
        print("|---" * 5 + "|")
        with threadpool_limits(1):
            for timing in module.run():
                print(row(timing), flush=True)
