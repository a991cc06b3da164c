"""Every registered index against a plain reference."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damcbr.cbr import INDEX_NAMES, make_index

every_index = pytest.mark.parametrize("name", INDEX_NAMES)


def costs_to(target, rows, nominal, metric="euclidean"):
    costs = np.zeros(len(rows))
    for column, gap in enumerate((rows - target).T):
        costs += gap != 0 if nominal[column] else gap * gap if metric == "euclidean" else abs(gap)
    return costs


def patterns_of(rows, low, high, nominal):
    interval = np.floor((rows - low) / np.where(high > low, high - low, np.inf) * 10).clip(0, 9)
    return np.where(nominal, rows, interval)


def places(keys):
    rain, change = np.atleast_2d(keys).T
    return np.c_[(rain > 11) * 1 + (rain >= 32) + (rain >= 62), (change > 0.0034) * 1 + (change >= 0.0061)]


def candidates(name, case, t):
    """The cases that the method measures, straight from its description."""
    rows, nominal, k = case["rows"], case["nominal"], case["k"]
    earlier = np.arange(np.clip(case["before"][t], 0, len(rows)))
    ids = earlier[earlier != case["without"][t]] if "without" in case else earlier
    if not len(ids) or not name.startswith(("hash", "dhs")):
        return ids
    if name.startswith("hash"):
        used = {"hash-rain": [0], "hash-dwl": [1], "hash-combined": [0, 1]}[name]
        steps = abs(places(case["keys"][ids]) - places(case["target_keys"][t]))[:, used].sum(axis=1)
        return ids[steps <= np.sort(steps)[:k][-1]]
    ranges = rows.min(axis=0), rows.max(axis=0)
    patterns, wanted = patterns_of(rows[ids], *ranges, nominal), patterns_of(case["targets"][t], *ranges, nominal)
    matches = (patterns == wanted).sum(axis=1)
    if name != "dhs" and matches.max() == rows.shape[1]:
        return ids[matches == rows.shape[1]]
    if name != "dhs-psr3":
        return ids[matches >= np.sort(matches)[::-1][: max(10, 2 * k)][-1]]
    # Of two patterns that are equally near, the older comes first, even if its first case is hidden.
    gathered, stored = set(), patterns_of(rows[earlier], *ranges, nominal)
    for nearest in np.argsort(costs_to(wanted, stored, nominal), kind="stable"):
        if len(gathered) < k:
            gathered |= {*ids[(patterns == stored[nearest]).all(axis=1)]}
    return np.array(sorted(gathered))


def reference(name, case):
    shape = len(case["targets"]), case["k"]
    distances, ids = np.full(shape, np.inf), np.full(shape, -1)
    for t, target in enumerate(case["targets"]):
        measured = candidates(name, case, t)
        costs = costs_to(target, case["rows"][measured], case["nominal"], case["metric"])
        order = np.argsort(costs, kind="stable")[: case["k"]]
        ids[t, : len(order)] = measured[order]
        distances[t, : len(order)] = np.sqrt(costs[order]) if case["metric"] == "euclidean" else costs[order]
    return distances, ids


@st.composite
def cases(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    count = draw(st.sampled_from([1, 2, 15, 16, 17, 100, 256, 257, 1024, 1100, 4200]))
    width = draw(st.sampled_from([1, 2, 4, 7, 8, 9, 16, 33]))
    values = rng.random((count + 12, width))
    if draw(st.booleans()):  # duplicates and ties
        values = np.round(values * draw(st.sampled_from([1, 3]))) / 3
    if draw(st.booleans()):
        values[:, 0] = 0.5
    nominal = rng.random(width) < draw(st.sampled_from([0, 0.4, 1]))
    values[:, nominal] = np.round(values[:, nominal] * 4) / 2 - 1
    values[-3:] *= 1.5  # beyond the range, and codes that no case has
    keys = np.c_[rng.exponential(20, len(values)), rng.normal(0, 0.004, len(values))]
    return {
        "rows": values[:count],
        "targets": values[count:],
        "keys": keys[:count],
        "target_keys": keys[count:],
        "nominal": nominal,
        "metric": draw(st.sampled_from(["euclidean", "manhattan"])),
        "k": draw(st.sampled_from([1, 2, 5, 16, 17, 50, 130])),
        "before": rng.integers(-1, count + 2, 12) if draw(st.booleans()) else np.full(12, count),
        "cuts": sorted({*rng.integers(1, count + 1, draw(st.integers(1, 6))), count}),
    }


def ask(index, case):
    return index.query(case["targets"], case["k"], case["before"], keys=case["target_keys"])


@every_index
@given(cases())
def test_answers_equal_the_reference(name, case):
    index = make_index(name, metric=case["metric"]).fit(case["rows"], case["nominal"], keys=case["keys"])
    expected = reference(name, case)
    np.testing.assert_equal(ask(index, case), expected)
    np.testing.assert_equal(ask(index, case), expected)  # what PSR II has learned changes nothing


@every_index
@settings(max_examples=25)
@given(cases(), st.integers(0, 10**6))
def test_a_hidden_case_is_as_if_it_were_not_there(name, case, seed):
    index = make_index(name, metric=case["metric"]).fit(case["rows"], case["nominal"], keys=case["keys"])
    rng, ids = np.random.default_rng(seed), ask(index, case)[1]
    near, anywhere = ids[np.arange(12), rng.integers(case["k"], size=12)], rng.integers(len(case["rows"]) + 1, size=12)
    without = np.choose(np.arange(12) % 3, [near, anywhere, -1])
    search = index.search(case["targets"], case["k"], case["before"], keys=case["target_keys"], without=without)
    np.testing.assert_equal((search.distances, search.ids), reference(name, case | {"without": without}))


@every_index
@pytest.mark.parametrize(("without", "ids"), [(-1, [0, 1, 2]), (7, [0, 1, 2]), (1, [0, 2, -1])])
def test_with_k_the_number_of_cases_only_a_hidden_one_is_lost(name, without, ids):
    options = {"ranges": ([0], [1])} if name.startswith("dhs") else {}
    index = make_index(name, **options).fit([[0.0], [0.01], [0.02]], keys=np.zeros((3, 2)))
    assert index.search([[0.0]], 3, keys=np.zeros((1, 2)), without=[without]).ids.tolist() == [ids]


@every_index
@settings(max_examples=40)
@given(cases())
def test_adding_equals_a_fresh_fit(name, case):
    rows, keys, cuts = case["rows"], case["keys"], case["cuts"]
    options = {"ranges": (rows.min(axis=0), rows.max(axis=0))} if name.startswith("dhs") else {}
    index = make_index(name, metric=case["metric"], nominal=case["nominal"], **options)
    index.fit(rows[: cuts[0]], keys=keys[: cuts[0]])
    for start, stop in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        ask(index, case)
        index.add(rows[start:stop], keys=keys[start:stop])
    np.testing.assert_equal(ask(index, case), reference(name, case))


def test_exact_equals_sequential_on_a_large_base_grown_case_by_case():
    rng = np.random.default_rng(1)
    rows = np.round(rng.exponential(1, (70_000, 4)) * (rng.random((70_000, 4)) < 0.6), 1)
    exact = make_index("exact").fit(rows[:65_000])
    for row in rows[65_000:]:
        exact.add(row[None])
    expected = make_index("sequential").fit(rows).query(rows[::35], 7)
    np.testing.assert_equal(exact.query(rows[::35], 7), expected)
    np.testing.assert_equal(exact.query(rows[35:36], 7), (expected[0][1:2], expected[1][1:2]))


@every_index
def test_threads_may_query_at_once(name):
    rows = np.random.default_rng(2).random((6000, 6))
    keys = rows[:, :2] * [70, 0.01]
    index = make_index(name).fit(rows[:4000], keys=keys[:4000])
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: index.query(rows[4000:], keys=keys[4000:]), range(4)))
    alone = [index.query(rows[t : t + 1], keys=keys[t : t + 1])[1][0] for t in range(4000, 6000)]
    for _, ids in answers:
        np.testing.assert_equal(ids, alone)


@every_index
def test_the_index_keeps_its_own_copy(name):
    rows, keys = np.arange(12.0).reshape(6, 2), np.zeros((6, 2))
    index = make_index(name).fit(rows, keys=keys)
    rows[:] = 0
    assert index.query([[10.0, 11.0]], 1, keys=keys[:1])[1].tolist() == [[5]]


@every_index
@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda index: index.fit(np.empty((0, 2))), "at least one case"),
        (lambda index: index.fit([1.0, 2.0]), "2-D"),
        (lambda index: index.fit([["a", "b"]]), "numbers"),
        (lambda index: index.fit([[1.0, np.nan]]), r"rows\[0, 1\] is nan"),
        (lambda index: index.fit([[1.0, 2.0]], nominal=[True]), "mask"),
        (lambda index: index.add([[np.inf, 1.0]]), "infinity"),
        (lambda index: index.add([[1.0]]), "1 columns"),
        (lambda index: index.query(np.array([[np.nan, 1.0]]), 1), "NaN"),
        (lambda index: index.query(np.array([[1e200, 1.0]]), 1), "beyond"),
        (lambda index: index.query(np.ones((1, 3)), 1), "3 columns"),
        (lambda index: index.query(np.ones((1, 2)), 0), "at least 1"),
        (lambda index: index.query(np.ones((1, 2)), 1.5), "whole number"),
        (lambda index: index.query(np.ones((1, 2)), before=[1, 2]), "before"),
        (lambda index: index.search(np.ones((1, 2)), without=[0, 1]), "without"),
        (lambda index: index.search(np.ones((1, 2)), without=[0.5]), "without"),
        (lambda index: type(index)().query(np.ones((1, 2))), "fit first"),
    ],
)
def test_bad_arrays_are_refused_and_harm_nothing(name, misuse, message):
    index = make_index(name).fit(np.eye(2), keys=np.zeros((2, 2)))
    with pytest.raises(ValueError, match=message):
        misuse(index)
    assert index.query([[0.0, 1.0]], 1, keys=np.zeros((1, 2)))[1].tolist() == [[1]]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="dhs-psr2"):
        make_index("kd-tree")


@every_index
@pytest.mark.parametrize("count", [2, 6, 300])
def test_leaving_one_out_equals_a_fit_without_it(name, count):
    rows = np.random.default_rng(3).random((count, 3))
    rows[-1] = rows[0]
    keys, options = rows[:, :2] * [70, 0.01], {"ranges": ([0] * 3, [1] * 3)} if name.startswith("dhs") else {}
    search = make_index(name, **options).fit(rows, keys=keys).search(rows, keys=keys, without=np.arange(count))
    for t in range(1, count, 7):
        rest = make_index(name, **options).fit(np.delete(rows, t, axis=0), keys=np.delete(keys, t, axis=0))
        np.testing.assert_equal(search.distances[t], rest.query(rows[t : t + 1], keys=keys[t : t + 1])[0][0])
        assert t not in search.ids[t]


@pytest.mark.parametrize("name", ["exact", "sequential", "hash-combined"])
@pytest.mark.parametrize("k", [1, 3, 40, 256])
@pytest.mark.parametrize("values", [np.zeros(900), np.arange(900.0, 0, -1), np.arange(900.0, 0, -1) // 70])
def test_cases_that_all_tie_or_come_ever_nearer(name, k, values):
    index = make_index(name).fit(values[:, None], keys=np.zeros((900, 2)))
    distances, ids = index.query(np.zeros((1, 1)), k, keys=np.zeros((1, 2)))
    np.testing.assert_equal((distances[0], ids[0]), (np.sort(values)[:k], values.argsort(kind="stable")[:k]))


@every_index
@pytest.mark.parametrize("cores", [2, 7])
def test_the_number_of_cores_changes_no_answer(name, cores, monkeypatch):
    rows = np.round(np.random.default_rng(4).random((12_000, 6)), 1)
    rows[-1000:] = rows[-2000:-1000]
    keys, answers = rows[:, :2] * [70, 0.01], []
    for count in (1, cores):
        monkeypatch.setattr("damcbr.cbr.kernels.compiling.CORES", count)
        search = make_index(name).fit(rows[:9000], keys=keys[:9000]).search(rows[9000:], keys=keys[9000:])
        answers.append((search.distances, search.ids, search.reused, search.widened))
    np.testing.assert_equal(*answers)


@pytest.mark.parametrize("before", [None, 1000])
def test_exact_stays_exact_in_so_many_attributes_that_its_tree_is_no_help(before):
    targets, rows = np.split(np.random.default_rng(5).integers(3, size=(1650, 40)), [150])
    costs = np.array([costs_to(target, rows[:before], np.zeros(40, bool)) for target in targets])
    distances, ids = make_index("exact").fit(rows).query(targets, 5, before)
    np.testing.assert_equal((distances, ids), (np.sqrt(np.sort(costs)[:, :5]), costs.argsort(kind="stable")[:, :5]))
