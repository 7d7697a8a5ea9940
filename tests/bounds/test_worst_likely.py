import logging
import time
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import graphval as gv
from graphval.bounds.splits import split_stream
from graphval.bounds.worst_likely import bound as worst_likely
from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.bounds.worst_likely.budget import make_budget
from graphval.bounds.worst_likely.ranking import draw_ranking, partition
from graphval.bounds.worst_likely.vote_search import VoteSearch
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import fit_and_predict, tie_priorities
from graphval.classifiers.vote import Vote
from graphval.classifiers.wvrn import Wvrn
from simulations.networks import planted_network
from simulations.sampling import BlackBoxVote, designed, errors_of, paper_network, paper_split, random_case

PAPER = paper_network()
SMALL = replace(planted_network(30), declared=True)


def paper_case(working, seed=0):
    return paper_split(PAPER, working, np.random.default_rng(seed))


def by_definition(network, classifier, ranking, seed):
    """Every assignment on every split, with nothing skipped."""

    def errors(classes, working):
        view = network._with_codes(np.where(np.isin(np.arange(len(network)), working), -1, classes)).view()
        return (fit_and_predict(classifier, view, network.classes, seed).codes != classes)[working].sum()

    likely, likely_on_ties = [], [0]
    for assignment in product(range(len(network.classes)), repeat=len(ranking.part)):
        classes = network.codes.copy()
        classes[ranking.part] = assignment
        real, others = errors(classes, ranking.part), np.array([errors(classes, row) for row in ranking.working])
        most_below = len(others) - ranking.needed
        if (others < real).sum() + ((others == real) & (ranking.handicaps == 1)).sum() <= most_below:
            likely.append(real)
        if (others < real).sum() <= most_below:
            likely_on_ties.append(real)
    return max(likely or likely_on_ties)


@pytest.mark.thorough
@pytest.mark.parametrize("classifier", [Vote(), Wvrn(), Prior()], ids=lambda classifier: classifier.name)
def test_each_part_is_bounded_as_the_definition_says(classifier):
    for seed in range(1000, 1015):
        network, settings = random_case(seed)
        bound = worst_likely_bound(network, classifier, **settings)
        rng = split_stream(network, seed, "worst likely")
        for part, found in zip(partition(network, bound.parts, rng), bound.part_bounds, strict=True):
            ranking = draw_ranking(network, part, bound.splits, bound.part_delta, rng)
            assert (found.size, found.max_errors) == (len(part), by_definition(network, classifier, ranking, seed))


@pytest.mark.thorough
def test_the_compiled_search_equals_enumeration():
    informative = 0
    for seed in range(200):
        network, settings = random_case(seed)
        fast, plain = (worst_likely_bound(network, vote, **settings) for vote in (Vote(), BlackBoxVote()))
        assert (fast.compiled, plain.compiled) == (True, False)
        assert fast.part_bounds == plain.part_bounds, seed
        informative += any(part.max_errors < part.size for part in fast.part_bounds)
    assert informative > 50


def vote_errors(network, assignments, working, seed):
    """The vote's errors on `working` under each row of `assignments`, which holds a class for every node."""
    ballots = assignments[:, :, None] == np.arange(len(network.classes))
    ballots[:, working] = False
    votes = network.links.matrix[working].toarray() @ ballots
    ties = tie_priorities(network.view(), working, len(network.classes), seed)
    return ((votes + ties / 2).argmax(axis=2) != assignments[:, working]).sum(axis=1)


@pytest.mark.thorough
@pytest.mark.parametrize(("classes", "working"), [(2, 10), (3, 6), (5, 4)])
def test_deeper_searches_equal_a_table_of_every_assignment(classes, working):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        truth = replace(planted_network(30, range(classes), degree=2 + seed % 5, seed=seed), declared=True)
        network = designed(truth, rng.permutation(30) >= working)
        part, predicted = np.flatnonzero(network.working), fit_and_predict(Vote(), network.view(), truth.classes, seed)
        ranking = draw_ranking(network, part, 20, 0.3, rng)
        table = np.tile(network.codes, (classes**working, 1))
        table[:, part] = list(product(range(classes), repeat=working))
        real, *others = (vote_errors(network, table, nodes, seed) for nodes in (part, *ranking.working))
        likely = (np.array(others) >= real + ranking.handicaps[:, None]).sum(axis=0) >= ranking.needed
        expected = (real[likely].max(), True) if likely.any() else None
        assert VoteSearch(network, seed, 10**9).worst(ranking, predicted.codes) == expected, seed


def test_how_the_search_is_shared_out_changes_nothing(monkeypatch):
    networks = [paper_case(24, seed) for seed in range(4)]

    def bounds():
        return [worst_likely_bound(network, Vote(), delta=0.1, seed=0).part_bounds for network in networks]

    expected = bounds()
    monkeypatch.setattr("graphval.bounds.worst_likely.vote_search._FIRST_STEPS", 1)
    monkeypatch.setattr("graphval.bounds.worst_likely.vote_search._STEPS_PER_SHARE", 10_000)
    assert bounds() == expected


def test_a_search_out_of_budget_gives_an_upper_bound_and_says_so(monkeypatch, caplog):
    network = paper_case(32)
    full = worst_likely_bound(network, Vote(), delta=0.1, seed=0)
    monkeypatch.setattr(worst_likely, "SEARCH_STEPS", 10_000)
    with caplog.at_level(logging.WARNING, "graphval"):
        stopped = worst_likely_bound(network, Vote(), delta=0.1, seed=0)
    assert full.exact and full.parts == 1 and not stopped.exact
    assert full.max_errors < stopped.max_errors < 32
    assert "stopped at its budget" in caplog.text


def test_it_is_as_tight_as_in_the_paper():
    slack = []
    for seed in range(100):
        network = paper_case(16, seed)
        bound = worst_likely_bound(network, Vote(), delta=0.1, seed=seed, splits=200)
        slack.append((bound.max_errors - errors_of(bound.prediction.codes, network, PAPER)) / 16)
    assert 0 < np.mean(slack) <= 0.166 + 0.02


def test_the_predictions_use_every_known_class():
    network = paper_case(12)
    bound = worst_likely_bound(network, Vote(), delta=0.1, seed=3, parts=3)
    assert (bound.prediction.codes == fit_and_predict(Vote(), network.view(), network.classes, 3).codes).all()


def test_failed_parts_share_delta_and_count_as_all_wrong():
    bound = worst_likely_bound(paper_case(42), Vote(), delta=0.1, seed=0, parts=4, failed_parts=1)
    assert bound.part_delta == pytest.approx(0.05)
    assert [part.size for part in bound.part_bounds] == [11, 11, 10, 10]
    added = sum(part.max_errors for part in bound.part_bounds)
    assert bound.max_errors == added + max(part.size - part.max_errors for part in bound.part_bounds) > added


def test_defaults_keep_enough_splits_and_few_parts():
    whole = worst_likely_bound(paper_case(16), Vote(), delta=0.01, seed=0)
    assert (whole.parts, whole.splits) == (1, 1000)
    cut = worst_likely_bound(paper_case(60), Vote(), delta=0.05, seed=0)
    assert (cut.parts, cut.splits) == (2, 400)


def test_too_few_splits_are_warned_of(caplog):
    with caplog.at_level(logging.WARNING, "graphval"):
        bound = worst_likely_bound(paper_case(8), Vote(), delta=0.001, seed=0, splits=10)
    assert bound.max_errors == 8
    assert "raise it to 10,000" in caplog.text


def test_the_estimate_reads_sizes_only():
    first, second = (make_budget(paper_case(40, seed), Vote(), delta=0.05).seconds for seed in (0, 1))
    assert make_budget(paper_case(16), Vote(), delta=0.05).seconds < first == second
    assert first < make_budget(paper_case(40), Wvrn(), delta=0.05).seconds


@pytest.mark.parametrize(("classifier", "parts"), [(Vote(), 1), (Wvrn(), 1), (Wvrn(), None)])
def test_a_hopeless_request_is_refused_at_once(classifier, parts):
    network, started = paper_case(600), time.process_time()
    with pytest.raises(gv.InputError, match=r"hours of CPU time.*--method holdout"):
        worst_likely_bound(network, classifier, delta=0.05, seed=0, parts=parts)
    assert time.process_time() - started < 1


def two_at_random(rng):
    return rng.choice(30, 2, replace=False)


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({}, {"delta": 5}, "--delta is 5"),
        ({}, {"delta": 1e-320}, "--delta"),
        ({}, {"splits": 1}, "--splits is 1"),
        ({}, {"parts": 0}, "--parts is 0"),
        ({}, {"parts": 3}, "only 2 working nodes"),
        ({}, {"parts": 2, "failed_parts": 2}, "less than the parts"),
        ({}, {"failed_parts": -1}, "--failed-parts is -1"),
        ({}, {"splits": 500, "without_replacement": True}, "only 435 exist"),
        ({"probabilities": np.full(30, 0.1)}, {"without_replacement": True}, "equally likely"),
        ({}, {"sampler": two_at_random, "without_replacement": True}, "equally likely"),
        ({}, {"sampler": two_at_random, "parts": 2}, "cannot be used with parts"),
    ],
)
def test_invalid_settings_are_refused(changes, settings, message):
    network = designed(SMALL, np.arange(30) >= 2, **changes)
    with pytest.raises(gv.InputError, match=message):
        gv.validate(network, "vote", method="worst-likely", **settings)


def test_classes_must_be_declared():
    with pytest.raises(gv.InputError, match=r"classes declared.*--class"):
        worst_likely_bound(replace(paper_case(4), declared=False), Vote(), delta=0.1, seed=0)


@pytest.mark.parametrize("classifier", [Vote(), BlackBoxVote()])
def test_no_working_nodes_no_labels_and_one_class(classifier):
    def most(network):
        return worst_likely_bound(network, classifier, delta=0.2, seed=0).max_errors

    nodes = np.arange(30)
    assert most(SMALL) == 0
    assert most(designed(SMALL, nodes < 0, scope=nodes < 3)) == 3
    assert most(designed(replace(SMALL, classes=("a",), codes=nodes * 0), nodes >= 20)) == 0


def test_validate_reaches_the_bound_and_the_check_with_a_sampler():
    network = designed(SMALL, np.arange(30) >= 2)
    result = gv.validate(network, "vote", delta=0.2, sampler=two_at_random)
    direct = worst_likely_bound(network, Vote(), delta=0.2, seed=0, sampler=two_at_random)
    assert (result.method, result.max_errors, result.guaranteed) == ("worst-likely", direct.max_errors, True)
