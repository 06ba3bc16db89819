"""Families of drugs that share adverse events."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from .._parallel import spawn_seeds
from .._validation import RandomState, check_count
from ._counts import check_counts


@dataclass(frozen=True, eq=False)
class AdverseEventTopics:
    """The result of `adverse_event_topics`.

    Attributes
    ----------
    drug_topics : DataFrame of shape (n_drugs, n_topics)
        Each drug's mix of topics; rows sum to 1.
    topic_events : DataFrame of shape (n_topics, n_events)
        Each topic's mix of events; rows sum to 1.
    top_drugs, top_events : DataFrame of shape (n_top, n_topics)
        The names with the largest weights in those tables, by rank from 1.

    Examples
    --------
    >>> topics = adverse_event_topics([[9, 0], [0, 9]], 2, random_state=0)
    >>> topics.drug_topics.shape
    (2, 2)
    """

    drug_topics: pd.DataFrame
    topic_events: pd.DataFrame
    top_drugs: pd.DataFrame
    top_events: pd.DataFrame


def _top_members(weights: pd.DataFrame, n_top: int) -> pd.DataFrame:
    best = np.argsort(-weights.to_numpy(), axis=0, stable=True)[:n_top]
    ranks = pd.RangeIndex(1, len(best) + 1, name="rank")
    return pd.DataFrame(weights.index.to_numpy()[best], ranks, weights.columns)


def adverse_event_topics(
    counts: Any,
    n_topics: int = 10,
    *,
    n_top: int = 10,
    max_iter: int = 30,
    random_state: RandomState = None,
) -> AdverseEventTopics:
    """Group drugs and events by latent Dirichlet allocation, with drugs as documents.

    The fit is a local optimum: trust the topics that recur under several seeds.

    Parameters
    ----------
    counts : array-like of shape (n_drugs, n_events)
        Report counts, such as `count_reports` returns, or a list of reports with the
        columns "drug" and "event".
    n_topics : int, default=10
    n_top : int, default=10
        Number of drugs and of events to list for each topic.
    max_iter : int, default=30
        Number of passes over the table.
    random_state : int or Generator, optional

    Returns
    -------
    AdverseEventTopics

    Examples
    --------
    >>> counts = pd.DataFrame({"rash": [40, 0], "nausea": [0, 40]}, index=["A", "B"])
    >>> topics = adverse_event_topics(counts, 2, n_top=1, random_state=0)
    >>> sorted((topics.top_drugs + ": " + topics.top_events).loc[1])
    ['A: rash', 'B: nausea']
    """
    check_count("n_top", n_top)
    model = LatentDirichletAllocation(
        check_count("n_topics", n_topics),
        max_iter=check_count("max_iter", max_iter),
        random_state=spawn_seeds(random_state, 1)[0],
    )
    table, topics = check_counts(counts), pd.RangeIndex(n_topics, name="topic")
    mixes = model.fit_transform(sparse.csr_array(table.to_numpy()))
    profiles = model.components_ / model.components_.sum(axis=1, keepdims=True)
    drug_topics = pd.DataFrame(np.asarray(mixes), table.index, topics)
    topic_events = pd.DataFrame(profiles, topics, table.columns)
    return AdverseEventTopics(
        drug_topics,
        topic_events,
        _top_members(drug_topics, n_top),
        _top_members(topic_events.T, n_top),
    )
