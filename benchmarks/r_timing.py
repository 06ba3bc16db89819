"""Timing a peer that runs in R."""

import shutil
import subprocess

import numpy as np


def r_seconds(script: str, values: np.ndarray) -> float | None:
    """Return the seconds that `script` prints, or None without R or its package.

    The script reads `values`, row by row, from standard input.
    """
    if not shutil.which("Rscript"):
        return None
    text = " ".join(map(str, np.ravel(values))).replace("nan", "NA")
    command = ["Rscript", "-e", script]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    return None if done.returncode else float(done.stdout)
