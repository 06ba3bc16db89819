"""Reading each format beside pandas, and the transformers beside NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import DATA, Timing, best_time
from skbiomarker.io import read_study
from skbiomarker.preprocessing import (
    BelowDetectionImputer,
    LogTransformer,
    MedianNormalizer,
)


def make_table(n_samples: int, n_features: int) -> pd.DataFrame:
    """Return a label and intensities with five digits or so."""
    values = np.random.default_rng(0).lognormal(5, 1, (n_samples, n_features))
    table = pd.DataFrame(values.round(2)).add_prefix("P").rename(index="S{}".format)
    table.insert(0, "status", np.resize(["case", "control"], n_samples))
    return table.rename_axis("sample")


def _beside(name: str, path: Path, peer: Callable[..., object], **options) -> Timing:
    ours = best_time(partial(read_study, path, **options))
    return Timing(f"read_study, {name}", ours, "pandas", best_time(partial(peer, path)))


def _tables(folder: Path) -> Iterator[Timing]:
    path, sheet = folder / "study.csv", folder / "sheet.csv"
    for shape in ((60, 100), (200, 20_000)):
        make_table(*shape).to_csv(path)
        yield _beside(f"CSV, {shape[0]} x {shape[1]:,}", path, pd.read_csv)
    table = make_table(200, 5_000)
    values = table.drop(columns="status")
    table.to_csv(path, sep=";", decimal=",")
    peer = partial(pd.read_csv, sep=";", decimal=",")
    yield _beside("decimal commas, 200 x 5,000", path, peer)
    np.log2(values).to_csv(path)
    yield _beside("17 digits, 200 x 5,000", path, pd.read_csv)
    values.mask(values < 50).to_csv(path, na_rep="<LOD")
    peer = partial(pd.read_csv, na_values="<LOD")
    yield _beside("14% <LOD, 200 x 5,000", path, peer, below_detection="<LOD")
    values.T.to_csv(path)
    table["status"].to_csv(sheet)
    yield _beside("samples in columns, 5,000 x 200", path, pd.read_csv, samples=sheet)


def _pivot(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).pivot(index="SampleID", columns="Assay", values="NPX")


def _formats() -> Iterator[Timing]:
    for name, file, peer in (
        (
            "GEO",
            "GSE14520-GPL571_series_matrix.txt.gz",
            partial(pd.read_table, comment="!"),
        ),
        ("MaxQuant", "proteinGroups_ups1.txt.gz", pd.read_table),
        ("Olink", "serum_npx_level.csv", _pivot),
        ("xlsx", "GastricCancer_NMR.xlsx", partial(pd.read_excel, engine="calamine")),
    ):
        if (path := DATA / "raw" / file).exists():
            yield _beside(name, path, peer)


def _transformers() -> Iterator[Timing]:
    for shape in ((60, 100), (200, 20_000)):
        X = np.random.default_rng(0).lognormal(5, 1, shape)
        X[X < 50] = np.nan
        for transformer, name, peer in (
            (LogTransformer(), "np.log2", np.log2),
            (MedianNormalizer(), "np.nanmedian", partial(np.nanmedian, axis=1)),
            (BelowDetectionImputer(limit=60), "", None),
        ):
            yield Timing(
                f"{type(transformer).__name__}, {shape[0]} x {shape[1]:,}",
                best_time(partial(transformer.fit_transform, X)),
                name,
                peer and best_time(partial(peer, X)),
            )


def run() -> Iterator[Timing]:
    with TemporaryDirectory() as folder:
        yield from _tables(Path(folder))
    yield from _formats()
    yield from _transformers()
