import numpy as np

TIME = np.array([5, 8, 8, 12, 15, 20, 3, 4, 6, 8, 9, 14.0])
EVENT = np.array([1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0, 1])
Y = np.column_stack([TIME, EVENT])
X = np.array([[0.5, 1.2, -0.3, 0.1, -1, -0.6, 2, 0.9, 1.5, 0.2, 0.4, -0.8]]).T
TREATED = np.repeat([1, 0], 6)


def survival_times(rng, log_hazard):
    time = rng.exponential(np.exp(-log_hazard))
    censoring = rng.exponential(2, len(time))
    return np.column_stack([np.minimum(time, censoring), time < censoring])


def trial(rng, outcome, n_samples=100, n_features=50, effect=0.0, interaction=0.0):
    """The treatment's benefit is ``effect + interaction * X[:, 0]``."""
    X, treatment = rng.normal(size=(n_samples, n_features)), np.arange(n_samples) % 2
    benefit = treatment * (effect + interaction * X[:, 0])
    if outcome == "survival":
        return X, survival_times(rng, -benefit), treatment
    if outcome == "binary":
        return X, (benefit + rng.logistic(size=n_samples) > 0).astype(int), treatment
    return X, benefit + rng.normal(size=n_samples), treatment
