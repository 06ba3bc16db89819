"""The five models of response against dose, by name."""

from collections.abc import Callable

import numpy as np

from ._checks import check_doses, check_spread
from ._counts import CountPosterior, MonotonePosterior
from ._emax import EmaxFit
from ._groups import Groups
from ._normal import NormalPosterior
from ._posterior import Posterior


def _check_each_has_two(groups: Groups) -> None:
    if groups.n.min() < 2:
        raise ValueError(
            f"Dose {groups.doses[groups.n.argmin()]:g} has 1 patient, but the 'count' "
            "and 'normal' models need at least 2 at each dose. Leave that dose out, or "
            "use a model that borrows strength across doses."
        )


def _count(groups: Groups, limit: float) -> Posterior:
    _check_each_has_two(groups)
    return CountPosterior(groups.count_responders(limit), groups.n)


def _monotone(groups: Groups, limit: float) -> Posterior:
    return MonotonePosterior(groups.count_responders(limit), groups.n)


def _normal(groups: Groups, limit: float) -> Posterior:
    _check_each_has_two(groups)
    mean, squares = groups.moments()
    sd = np.sqrt(squares / (groups.n - 1))
    narrowest = groups.doses[sd.argmin() % len(groups.doses)]
    check_spread(sd, f" at dose {narrowest:g}" if len(groups.doses) > 1 else "")
    return NormalPosterior((limit - mean) / sd, groups.n, groups.n - 1)


def _shared_sd(groups: Groups, limit: float) -> Posterior:
    mean, squares = groups.moments()
    sd, df = groups.pool(squares)
    check_spread(sd, " within doses")
    return NormalPosterior((limit - mean) / sd, groups.n, df)


def _emax(groups: Groups, limit: float) -> Posterior:
    check_doses("dose", groups.doses)
    fit = EmaxFit(groups, "doses")
    if groups.n.max() > 1:
        check_spread(groups.pool(groups.moments()[1])[0], " within doses")
    return fit.at(groups.doses, limit)


MODELS: dict[str, Callable[[Groups, float], Posterior]] = {
    "count": _count,
    "normal": _normal,
    "monotone": _monotone,
    "shared_sd": _shared_sd,
    "emax": _emax,
}
COUNTING_MODELS = "count", "monotone"
