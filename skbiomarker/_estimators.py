"""Looking into, copying and feeding an estimator that the user handed over."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline


def steps_of(estimator: Any) -> list[Any]:
    """Return the steps of a pipeline, or any other estimator as a single step."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [] if estimator in (None, "passthrough") else [estimator]
    return [inner for _, step in estimator.steps for inner in steps_of(step)]


def parameters_named(estimator: Any, name: str) -> dict[str, Any]:
    """Return the parameters called `name`, nested ones included, by their paths."""
    parameters = estimator.get_params().items()
    return {path: v for path, v in parameters if path.rpartition("__")[2] == name}


def declared(name: str, *estimators: Any) -> set[Any]:
    """Return the values given to `name` anywhere in the estimators, except None.

    That includes the keywords of a score function, as in
    ``SelectKBest(partial(auc_test, pos_label="case"))``. What is no estimator, such as
    a mask in place of a selector, declares nothing.
    """
    values: set[Any] = set()
    for estimator in estimators:
        if hasattr(estimator, "get_params"):
            values.update(parameters_named(estimator, name).values())
            for value in estimator.get_params().values():
                values.add(getattr(value, "keywords", {}).get(name))
    return values - {None}


def declared_alternative(*estimators: Any, default: str) -> str:
    """Return the direction that the estimators agree on, or else `default`."""
    sides = declared("alternative", *estimators)
    return sides.pop() if len(sides) == 1 else default


def declared_pos_label(pos_label: object, *estimators: Any) -> Any:
    """Return the label of the cases, if the caller or the estimators name one."""
    named = ({pos_label} | declared("pos_label", *estimators)) - {None}
    if len(named) > 1:
        raise ValueError(
            f"pos_label is set to both {' and '.join(sorted(map(repr, named)))}. Set "
            "it once, to the label of the cases."
        )
    return named.pop() if named else None


def labels_for(estimator: Any, is_case: Any) -> Any:
    """Return 1 and 0, or give the cases the label that `estimator` names."""
    case = declared_pos_label(None, estimator)
    if case is None or case == 1:
        return is_case.astype(int)
    return np.where(is_case, case, f"not {case}" if isinstance(case, str) else 1)


def take_rows(data: Any, rows: Any) -> Any:
    """Index a list, an array, a sparse matrix or a frame by position."""
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def clone_with_defaults(estimator: Any, **defaults: object) -> Any:
    """Clone `estimator` and fill in those of the named parameters that are None."""
    unset = {
        path: default
        for name, default in defaults.items()
        for path, value in parameters_named(estimator, name).items()
        if value is None
    }
    return clone(estimator).set_params(**unset)
