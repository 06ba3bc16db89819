import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skbiomarker.safety import adverse_event_topics

COUNTS = pd.DataFrame(
    np.kron(np.eye(2), np.full((3, 4), 20)), list("ABCDEF"), list("stuvwxyz")
)


def test_blocks_become_topics():
    topics = adverse_event_topics(COUNTS, 2, n_top=3, random_state=0)
    first = topics.drug_topics.loc["A"].idxmax()
    assert (topics.drug_topics.loc[:"C", first] > 0.95).all()
    assert (topics.drug_topics.loc["D":, 1 - first] > 0.95).all()
    assert_allclose(topics.drug_topics.sum(axis=1), 1)
    assert_allclose(topics.topic_events.sum(axis=1), 1)
    assert set(topics.top_drugs[first]) == set("ABC")
    assert set(topics.top_events[first]) < set("stuv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"counts": -COUNTS}, "negative"),
        ({"n_topics": 0}, "n_topics"),
        ({"n_top": 0}, "n_top"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        adverse_event_topics(**{"counts": COUNTS} | arguments)
