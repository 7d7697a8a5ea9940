from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, kstest

import graphval as gv
from graphval.bounds.assumption import check, scores, statistics as check_statistics
from graphval.bounds.assumption.check import check_assumption, judge, labelled_bits
from graphval.bounds.assumption.scores import check_scores, of_two
from graphval.bounds.assumption.statistics import statistics
from graphval.classifiers.vote import Vote
from graphval.classifiers.wvrn import Wvrn
from graphval.predict.methods.method import Problem
from simulations.coverage import fails_too_often
from simulations.holdouts import blind_run
from simulations.networks import planted_frames, planted_network, real_network, showing, uniform_sample
from simulations.sampling import designed, ring_network, snowball, weighted_sample, with_leads

SIZE = 400
SECRET = np.random.default_rng(1).random(SIZE) < 0.5  # what biased labelling follows
CHANCES = np.where(SECRET, 0.9, 0.4)
FEATURES = {
    "number": np.where(SECRET, 1.0, 0.0) + np.linspace(0, 1, SIZE),
    "gap": np.where(SECRET, np.nan, 1.0),
    "category": np.where(SECRET, "north", "south"),
    "vector": [[0.5, float(secret)] for secret in SECRET],
    "tokens": [["common", "north" if secret else "south"] for secret in SECRET],
}


def featured(*names, **options):
    nodes, edges = planted_frames(SIZE)
    edges["type"] = np.arange(len(edges)) % 2
    nodes = nodes.assign(**FEATURES, when=pd.Timestamp("2020-01-01") + pd.to_timedelta(SECRET * 9, "D"))
    return gv.Network.from_frames(nodes, edges, target="label", features=names, relationship="type", **options)


def splits_of(bits):
    return np.unpackbits(bits, axis=1, bitorder="little").T.astype(bool)


def by_cohort(rng):
    return weighted_sample(SECRET * 1.0, 20, rng) | weighted_sample(~SECRET * 1.0, 120, rng)


def test_the_statistics_equal_plain_counts(monkeypatch):
    monkeypatch.setattr(check_statistics, "_LINKS_PER_BLOCK", 100)
    monkeypatch.setattr(check_statistics, "_NODES_PER_BLOCK", 100)
    rng = np.random.default_rng(0)
    scope = rng.random(SIZE) < 0.8
    network = designed(featured(*FEATURES), rng.random(SIZE) < 0.4, scope=scope)
    bits, outside = labelled_bits(network, 0), network.known & ~scope
    measured = statistics(network, bits)
    links = sum((matrix.toarray() > 0).astype(int) for matrix in network.links.by_type.values())
    both_ways = links + links.T
    for split, labelled in enumerate(splits_of(bits)):
        working = scope & ~labelled
        expected = {
            "the number of links between labelled nodes": links[labelled][:, labelled].sum(),
            "the number of links between working nodes": links[working][:, working].sum(),
            "the number of links from labelled nodes to known nodes outside the scope": (
                both_ways[labelled][:, outside].sum()
            ),
            "the number of known nodes outside the scope that link to a labelled node": (
                both_ways[labelled][:, outside].any(axis=0).sum()
            ),
        }
        for trait in ("no `gap`", "`category` equal to `north`", "`vector`[1] over its mean", "`north` in `tokens`"):
            expected[f"the percentage of labelled nodes with {trait}"] = 100 * SECRET[labelled].mean()
        assert {name: measured[name][split] for name in expected} == pytest.approx(expected)
    ranks = 100 * pd.Series(FEATURES["number"]).where(scope).rank(pct=True).to_numpy()
    percentiles = [ranks[labelled].mean() for labelled in splits_of(bits)]
    assert measured["the labelled nodes' mean percentile of `number`"] == pytest.approx(percentiles, abs=0.5)


def test_redraws_keep_the_scope_and_each_cohorts_count(monkeypatch):
    monkeypatch.setattr(check, "_BATCH", 64)
    scope = np.arange(SIZE) % 5 > 0
    network = designed(featured(), by_cohort(np.random.default_rng(0)), scope=scope, cohorts=SECRET.astype(int))
    splits = splits_of(labelled_bits(network, 0))
    assert (splits[0] == network.labelled).all()
    assert len(np.unique(splits, axis=0)) == 200
    assert not splits[:, ~scope].any()
    for cohort in (SECRET, ~SECRET):
        assert set(splits[:, cohort].sum(axis=1)) == {network.labelled[cohort].sum()}


def test_the_number_of_threads_changes_nothing(monkeypatch):
    monkeypatch.setattr(check, "_BATCH", 32)
    network = showing(featured("number"), uniform_sample(SIZE, 0.3, np.random.default_rng(0)))
    results = set()
    for threads in (1, 5):
        monkeypatch.setattr("joblib.cpu_count", lambda threads=threads: threads)
        results.add(check_assumption(network, 0))
    assert len(results) == 1


def test_the_p_value_is_the_real_splits_rank_whichever_split_is_real():
    table = np.random.default_rng(0).exponential(size=(3, 200))
    checks = [judge(dict(zip("abc", np.roll(table, -real, axis=1), strict=True))) for real in range(200)]
    assert sorted(round(200 * one.p_value) for one in checks) == list(range(1, 201))
    assert sum(one.objects for one in checks) == 2


@pytest.mark.thorough
@pytest.mark.parametrize("design", ["uniform", "cohorts", "probabilities"])
def test_p_values_are_uniform_under_the_declared_design(design, monkeypatch):
    monkeypatch.setattr(check, "_BATCH", 256)
    monkeypatch.setattr(check_statistics, "_ENOUGH_NODES", 100)
    truth, rng = featured("number", "category"), np.random.default_rng(0)
    draw = {
        "uniform": lambda: designed(truth, uniform_sample(SIZE, 0.7, rng)),
        "cohorts": lambda: designed(truth, by_cohort(rng), cohorts=SECRET.astype(int)),
        "probabilities": lambda: designed(truth, rng.random(SIZE) >= CHANCES, probabilities=CHANCES),
    }[design]
    monkeypatch.setattr(scores, "_ENOUGH_NODES", 100)
    networks = [draw() for _ in range(120)]
    for test in (
        lambda network: check_assumption(network, 0),
        lambda network: check_scores(blind_run(network, Vote())),
    ):
        checks = list(map(test, networks))
        assert not fails_too_often(sum(one.objects for one in checks), 120, 0.01)
        assert kstest([one.p_value for one in checks], "uniform").pvalue > 0.001


@pytest.mark.parametrize("name", FEATURES)
def test_bias_by_any_kind_of_feature_is_named(name):
    result = check_assumption(showing(featured(name), by_cohort(np.random.default_rng(0))), 0)
    assert result.objects and f"`{name}`" in result.statistic
    assert abs(result.deviations) > 5 and result.deviations * (result.observed - result.expected) > 0


def test_bias_by_time_and_wrong_probabilities_are_named():
    shown = by_cohort(np.random.default_rng(0))
    by_time = check_assumption(showing(featured(time="when"), shown), 0)
    assert by_time.objects and by_time.statistic.endswith("time") and by_time.deviations < 0
    reversed_chances = check_assumption(designed(featured(), shown, probabilities=1 - CHANCES), 0)
    assert reversed_chances.objects and reversed_chances.statistic.endswith("working probability")


def test_a_snowball_passes_only_when_it_is_the_declared_design():
    truth, rng = planted_network(200, degree=4), np.random.default_rng(0)
    networks = [showing(truth, ~snowball(truth, 30, rng)) for _ in range(5)]
    assert all(check_assumption(network, 0).objects for network in networks)
    declared = [check_assumption(network, 0, lambda rng: truth.keys[snowball(truth, 30, rng)]) for network in networks]
    assert not fails_too_often(sum(one.objects for one in declared), 5, 0.01)


def test_it_objects_to_leads_followed_from_the_sample_and_not_to_independent_ones():
    (truth, scope), rng = ring_network(), np.random.default_rng(0)
    followed, independent = (
        [check_assumption(with_leads(truth, scope, 0.3, rng, from_sample), 0) for _ in range(30)]
        for from_sample in (True, False)
    )
    assert all(one.objects and "outside the scope" in one.statistic for one in followed)
    assert not fails_too_often(sum(one.objects for one in independent), 30, 0.01)


def test_it_objects_to_biased_samples_of_cora():
    cora, rng = real_network("cora", features=["words"]), np.random.default_rng(0)
    for draw in (lambda: snowball(cora, 542, rng), lambda: weighted_sample(cora.links.degrees, 542, rng)):
        objections = sum(check_assumption(showing(cora, draw()), 0).objects for _ in range(30))
        assert binomtest(objections, 30, 0.95, alternative="less").pvalue > 0.001


@pytest.mark.parametrize("first", [0, 150, 300])
def test_a_run_of_keys_is_named(first):
    result = check_assumption(showing(featured(), np.isin(np.arange(SIZE), range(first, first + 100))), 0)
    assert result.objects and "key order" in result.statistic


def test_labelling_that_follows_the_class_shows_in_the_scores():
    truth, rng = planted_network(1200, homophily=0.9), np.random.default_rng(0)
    networks = [showing(truth, weighted_sample(1.0 + 2 * truth.codes, 360, rng)) for _ in range(10)]
    checks = [check_scores(blind_run(network, Wvrn())) for network in networks]
    assert sum(of_two(each).objects and "held-out nodes" in each.statistic for each in checks) >= 8


def test_validate_objects_to_the_scores_where_the_links_show_nothing_and_then_uses_every_label(monkeypatch):
    monkeypatch.setattr(Problem, "check", check.NOTHING_VARIES)
    truth = planted_network(1200, homophily=0.9)
    network = showing(truth, weighted_sample(1.0 + 4 * truth.codes, 360, np.random.default_rng(0)))
    result = gv.validate(network, "wvrn")
    assert result.exit_code == 4 and result.check["objects"] and "held-out nodes" in result.objection
    assert result.predictions["predicted"].equals(gv.classify(network, "wvrn").predictions["predicted"])


def test_two_tests_share_the_level():
    def objects(*p_values):
        return of_two(*(replace(check.NOTHING_VARIES, p_value=p) for p in p_values)).objects

    assert objects(1 / 200, 1) and objects(1, 5 / 1000) and not objects(2 / 200, 6 / 1000) and not objects(2 / 200)


def test_no_class_is_read():
    network = showing(featured("number"), uniform_sample(SIZE, 0.3, np.random.default_rng(0)))
    assert check_assumption(network, 0) == check_assumption(network._with_codes(np.minimum(network.codes, 0)), 0)


def test_nothing_to_compare_is_no_objection():
    truth, everyone = featured(*FEATURES), np.ones(SIZE, dtype=bool)
    empty = pd.DataFrame({"id": range(50), "label": ["a", None] * 25, "x": np.nan, "y": 1.0, "z": [[]] * 50})
    for network in (
        truth,
        showing(truth, ~everyone),
        designed(truth, SECRET, scope=~everyone),
        designed(truth, SECRET, cohorts=SECRET.astype(int)),
        designed(truth, SECRET, cohorts=np.arange(SIZE)),
        designed(truth, SECRET, probabilities=1.0 - SECRET),
        replace(gv.Network.from_frames(empty[:2], target="label"), time=np.full(2, "NaT", "datetime64[s]")),
    ):
        result = check_assumption(network, 0)
        assert (result.objects, result.p_value, result.deviations) == (False, 1.0, 0.0)
    result = check_assumption(gv.Network.from_frames(empty, target="label", features=["x", "y", "z"]), 0)
    assert not result.objects and "key order" in result.statistic
