import numpy as np
import pandas as pd
import pytest

from damcbr.bundled import SAMPLE_DATA
from damcbr.cbr import BucketLimits, bucket_of, make_index
from damcbr.cbr.votes import equal_weights, majority, shares_of

PAPER = BucketLimits()


def test_table_vi():
    rows = pd.read_csv(SAMPLE_DATA / "paper_table_v.csv")
    assert bucket_of(((rows.rain_1 + rows.rain_2) / 2).to_numpy(), PAPER.rain).tolist() == [3, 0, 1, 1, 0, 2, 3]


@pytest.mark.parametrize(
    ("edges", "edge", "below_on_above"),
    [
        (PAPER.rain, 11, [0, 0, 1]),
        (PAPER.rain, 32, [1, 2, 2]),
        (PAPER.rain, 62, [2, 3, 3]),
        (PAPER.change, 0.0034, [0, 0, 1]),
        (PAPER.change, 0.0061, [1, 2, 2]),
    ],
)
def test_every_edge(edges, edge, below_on_above):
    assert bucket_of(np.array([np.nextafter(edge, -1), edge, np.nextafter(edge, 99)]), edges).tolist() == below_on_above


def test_limits_must_rise():
    with pytest.raises(ValueError, match="rising order"):
        BucketLimits(rain=(30, 20, 60))


def test_a_thin_bucket_widens_and_says_so():
    index = make_index("hash-rain").fit([[0.0], [1.0], [2.0], [3.0]], keys=[0, 0, 40, 90])
    search = index.search([[3.0], [3.0]], 2, keys=[5, 100])
    assert search.ids.tolist() == [[1, 0], [3, 2]]
    assert search.widened.tolist() == [False, True]


def test_an_unknown_key_is_not_dry_weather():
    index = make_index("hash-rain").fit([[0.0], [1.0], [2.0]], keys=[0, np.nan, 90])
    assert index.query([[1.0], [2.0]], 1, keys=[0, np.nan])[1].tolist() == [[0], [2]]


def test_a_hash_index_needs_keys():
    with pytest.raises(ValueError, match="keys="):
        make_index("hash-combined").fit([[0.0]])


def test_a_tied_vote_goes_to_the_nearest():
    votes = np.array([[6, 4, 2, 2, 4], [2, 4, 0, 0, 0]])
    weights = equal_weights(np.array([[0, 1, 2, 3, 4], [0, 1, -1, -1, -1]]))
    assert majority(votes, shares_of(votes, weights, 7)).tolist() == [4, 2]
