"""Looking into, and copying, an estimator that the user handed over."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline


def steps_of(estimator: Any) -> list[Any]:
    """Return the steps of a pipeline, or any other estimator as a single step."""
    if not isinstance(estimator, Pipeline):
        return [] if estimator in (None, "passthrough") else [estimator]
    return [inner for _, step in estimator.steps for inner in steps_of(step)]


def parameters_named(estimator: Any, name: str) -> dict[str, Any]:
    """Return the parameters called `name`, nested ones included, by their paths."""
    parameters = estimator.get_params().items()
    return {path: v for path, v in parameters if path.rpartition("__")[2] == name}


def clone_with_defaults(estimator: Any, **defaults: object) -> Any:
    """Clone `estimator` and fill in those of the named parameters that are None."""
    unset = {
        path: default
        for name, default in defaults.items()
        for path, value in parameters_named(estimator, name).items()
        if value is None
    }
    return clone(estimator).set_params(**unset)
