import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    """A small clean study: a label, a clinical column, then five features."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.lognormal(5, 2, (12, 5)).round(3),
        index=pd.Index([f"S{i:02}" for i in range(12)], name="sample"),
        columns=["IL6", "TNF", "1,6-Anhydroglucose", "CRP", "p53"],
    )
    frame.iloc[3, 2] = np.nan
    frame.insert(0, "status", ["case", "control"] * 6)
    frame.insert(1, "age", rng.integers(30, 80, 12))
    return frame


@pytest.fixture
def write(tmp_path):
    """Save text under a name, and return the path."""

    def save(text, name="study.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return save
