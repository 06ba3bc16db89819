import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from skbiomarker.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder; any traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, *more, status=0):
        arguments = [*line.split(), *map(str, more)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def refusal(run):
    """Run a command line that must fail, and return its one message."""

    def invoke(line, *more):
        result = run(line, *more, status=1)
        assert result.stdout == ""
        [message] = result.stderr.splitlines()
        return message

    return invoke


@pytest.fixture
def study(tmp_path):
    """30 cases and 30 controls, saved as study.csv; P0 to P4 are markers."""
    rng = np.random.default_rng(0)
    is_case = np.arange(60) % 2 == 0
    logs = rng.normal(8, 1, (60, 40))
    logs[is_case, :5] += 2
    logs[rng.random(logs.shape) < 0.05] = np.nan
    table = pd.DataFrame(np.exp2(logs).round(2)).add_prefix("P")
    table.insert(0, "status", np.where(is_case, "case", "control"))
    table.insert(1, "site", np.repeat(["north", "south"], 30))
    table.insert(2, "age", rng.integers(30, 80, 60))
    table = table.rename("S{:02}".format).rename_axis("sample")
    table.to_csv(tmp_path / "study.csv")
    return table
