import numpy as np
import pytest

from damcbr.cbr import make_index

ROWS = np.array([[0.0, 0.0], [0.01, 0.01], [1.0, 1.0], [0.0, 1.0]])


def test_psr2_learns_a_missed_pattern_and_forgets_it_when_cases_are_added():
    index = make_index("dhs-psr2").fit(ROWS)
    assert index.search([[0.5, 0.5], [0.51, 0.51], [0.02, 0.02]], 1).reused.tolist() == [False, True, True]
    assert index.search([[0.52, 0.52]], 1).reused.all()
    search = index.add([[0.61, 0.5]]).search([[0.52, 0.52]], 1)
    assert (search.reused.tolist(), search.ids.tolist()) == ([False], [[4]])


def test_a_pattern_learned_from_later_cases_is_not_shown_to_an_earlier_target():
    index = make_index("dhs-psr2").fit(ROWS)
    assert index.query([[0.9, 0.5], [0.9, 0.5]], 1, before=[4, 2])[1].tolist() == [[2], [1]]


@pytest.mark.parametrize("name", ["dhs-psr2", "dhs-psr3"])
def test_reduction_counts_only_the_cases_patterns(name):
    index = make_index(name).fit(ROWS)
    index.query([[0.5, 0.5]])
    assert index.reduction == 0.25


def test_a_column_of_serial_numbers_is_refused_and_harms_nothing():
    index = make_index("dhs").fit([[1.0], [2.0]], nominal=[True])
    with pytest.raises(ValueError, match="at most 2000"):
        index.add(np.arange(5000.0)[:, None])
    assert index.add([[7.0]]).query([[7.0], [2.0]], 1)[1].tolist() == [[2], [1]]
