"""A study as it was read, and its values on another scale."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._validation import check_option
from ..preprocessing import LogTransformer, MedianNormalizer
from ..preprocessing._detection import detection_floor
from ._groups import Comparison, Design, compare
from ._log import Log
from ._names import as_texts


@dataclass(frozen=True, eq=False)
class Study:
    """The measurements in a file, and what is known of the samples.

    Attributes
    ----------
    data : DataFrame of shape (n_samples, n_features)
        Floats, indexed by sample ID, with NaN where a value is missing. Names of
        features are text and may repeat.
    annotations : DataFrame
        The columns that describe the samples, with the same index.
    below_detection : ndarray of bool, shape (n_samples, n_features)
        Where `data` holds a stand-in under the feature's smallest measured value.
    dropped : DataFrame
        The ``kind``, ``name`` and ``reason`` of everything that was left out.
    notes : tuple of str
        Sentences on what was read, left out and changed.
    scale : {"log", "linear"} or None
        The scale of `data`, if it is known.

    Examples
    --------
    >>> data = pd.DataFrame({"IL6": [8.0, 16.0, 1.0, 2.0]})
    >>> groups = pd.DataFrame({"status": ["ill", "ill", "well", "well"]})
    >>> study = Study(data, groups, np.zeros((4, 1), bool), pd.DataFrame(), ())
    >>> study.transform(log=True).compare("status", "ill").X["IL6"].tolist()
    [3.0, 4.0, 0.0, 1.0]
    """

    data: pd.DataFrame = field(repr=False)
    annotations: pd.DataFrame = field(repr=False)
    below_detection: NDArray[np.bool_] = field(repr=False)
    dropped: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    scale: str | None = None

    def transform(
        self,
        *,
        log: bool = False,
        normalize: str | None = None,
        scale: str | None = None,
    ) -> Self:
        """Normalise the samples and take logarithms, in that order.

        Values below detection stay tied at the lowest rank, and so do zeros.

        Parameters
        ----------
        log : bool, default=False
            Whether to take log2; see `~skbiomarker.preprocessing.LogTransformer`.
        normalize : {"median"}, optional
            See `~skbiomarker.preprocessing.MedianNormalizer`.
        scale : {"log", "linear"}, optional
            The scale of the data as they are. Unless the format or `log` settles it,
            the normaliser guesses it.

        Returns
        -------
        Study
        """
        check_option("normalize", normalize, ("median", None))
        scale = check_option("scale", scale, ("log", "linear", None)) or self.scale
        if not (log or normalize):
            return self
        values = np.where(self.below_detection, np.nan, self.data.to_numpy())
        notes = list(self.notes)
        if log:
            self._check_raw(values, scale)
            scale = "linear"
        if normalize:
            normalizer = MedianNormalizer(scale=scale)
            values = np.asarray(normalizer.fit_transform(values))
            scale = normalizer.scale_
            verb = "Shifted" if scale == "log" else "Scaled"
            notes.append(f"{verb} the samples to one median (`scale` {scale}).")
        if self.below_detection.any():
            floor = 0.0 if log else detection_floor(values)
            values = np.where(self.below_detection, floor, values)
        if log:
            zeros = " Zeros rank lowest." if (self.data.to_numpy() == 0).any() else ""
            values, scale = np.asarray(LogTransformer().fit_transform(values)), "log"
            notes.append(f"Took log2 of the values.{zeros}")
        data = pd.DataFrame(values, self.data.index, self.data.columns, copy=False)
        return replace(self, data=data, notes=tuple(notes), scale=scale)

    def _check_raw(self, values: NDArray[np.float64], scale: str | None) -> None:
        if scale == "log":
            raise ValueError("The values are logarithms already. Leave out `log`.")
        if (negative := np.argwhere(values < 0)).size:
            row, column = negative[0]
            raise ValueError(
                f"Feature {self.data.columns[column]!r} is {values[row, column]:g} in "
                f"sample {self.data.index[row]!r}, which has no logarithm. The values "
                "may be logarithms already; leave out `log`."
            )

    def compare(
        self,
        label: str,
        case: object,
        control: object = None,
        *,
        covariates: str | Iterable[str] = (),
        strata: str | None = None,
        subject: str | None = None,
    ) -> Comparison:
        """Pick the cases and controls, and leave out and count the other samples.

        Names and values match whatever their case and spacing.

        Parameters
        ----------
        label : str
            The annotation that holds the groups.
        case : str, number or list
            The group or groups of the cases.
        control : str, number or list, optional
            That of the controls. It is needed if more than one group remains.
        covariates : str or list of str, optional
            Annotations to adjust for.
        strata : str, optional
            The annotation, such as site or pair, within which samples are compared.
        subject : str, optional
            The annotation that says whose sample each is. By default, one named like
            "patient" or "subject" in which values repeat.

        Returns
        -------
        Comparison
            Without the samples that lack a label, a covariate or a stratum.
        """
        return compare(
            self.data,
            self.annotations,
            Log(list(self.notes)),
            Design(
                label,
                as_texts(case),
                as_texts(control),
                as_texts(covariates),
                strata,
                subject,
            ),
        )
