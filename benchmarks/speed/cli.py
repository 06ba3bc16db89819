"""Whole commands, each in a new process, beside one that only reads the file."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.files import make_table
from benchmarks.timing import Timing, best_time

_PEER = "import sys, sklearn, pandas; pandas.read_csv(sys.argv[1])"
_PEER_NAME = "import sklearn, read_csv"


def _time(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return best_time(partial(subprocess.run, command, check=True, capture_output=True))


def run() -> Iterator[Timing]:
    command = partial(_time, "-m", "skbiomarker")
    yield Timing("skbiomarker --help", command("--help"))
    yield Timing("skbiomarker demo", command("demo"))
    with TemporaryDirectory() as folder:
        path, out = Path(folder, "study.csv"), Path(folder, "out")
        source = path, "--label", "status", "--case", "case"
        for shape, limit in (((200, 20_000), 3), ((60, 500), None)):
            table = make_table(*shape)
            table.iloc[:60:2, 1:51] *= 20  # hits, so that the report has its plots
            table.to_csv(path)
            size, peer = f"{shape[0]} x {shape[1]:,}", _time("-c", _PEER, path)
            seconds = command("screen", *source, "--out", out)
            yield Timing(
                f"skbiomarker screen --out, {size}", seconds, _PEER_NAME, peer, limit
            )
        seconds = command("validate", *source)
        yield Timing(f"skbiomarker validate, {size}", seconds, _PEER_NAME, peer)
    yield Timing(
        "skbiomarker power, 1,000 features", command("power", "--n-features", 1000)
    )
