from dataclasses import replace

import numpy as np
import pytest

import graphval as gv
from graphval.report import page_verdict, wording
from graphval.report.terminal import show_result
from simulations.networks import planted_network, showing, uniform_sample
from simulations.sampling import designed

SHOWN = uniform_sample(600, 0.4, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("labels", "cohorts", "basis", "opening", "state", "advice"),
    [
        (None, None, "assumed", "If the labelled nodes are a random sample, at most", "assumed", "--labels random"),
        ("random", None, "declared", "At most", "met", None),
        (None, np.arange(600) % 2, "declared", "At most", "met", None),
        ("chosen", None, None, "No guarantee", "estimate", "graphval audit start"),
    ],
)
def test_a_result_says_what_it_rests_on(labels, cohorts, basis, opening, state, advice):
    result = gv.validate(designed(planted_network(600), SHOWN, cohorts=cohorts), "wvrn", labels=labels, max_error=0.9)
    facts = result.to_dict()
    assert (result.basis, result.exit_code, page_verdict.state(facts)) == (basis, 0 if basis else 4, state)
    assert wording.headline(facts).startswith(opening)
    assert advice in wording.remedy(facts) if advice else wording.remedy(facts) is None


@pytest.mark.parametrize("method", ["holdout", "worst-likely"])
def test_labels_of_one_class_give_no_guarantee(method):
    truth = planted_network(60, shares=[0.9, 0.1])
    network = replace(showing(truth, truth.codes == 0), declared=True)
    result = gv.validate(network, "vote", labels="random", method=method)
    assert result.exit_code == 4 and "one class" in result.objection
    with pytest.raises(gv.InputError, match="--positives-only") as refusal:
        gv.validate(replace(network, classes=("a",), declared=False))
    assert "--class " not in str(refusal.value)


def test_no_more_labels_are_advised_than_there_are_nodes():
    result = gv.validate(showing(planted_network(300), np.arange(300) % 50 == 0), "wvrn", delta=1e-4)
    assert result.vacuous and result.labels_needed is None and "most of a network" in wording.vacuity(result.to_dict())


def test_every_statement_is_listed_with_its_share():
    result = gv.validate(showing(planted_network(600), SHOWN), "wvrn", positive="a", delta=0.06)
    assert [(each["name"], each["value"], each["delta"]) for each in result.statements] == [
        (name, getattr(result, name), 0.02) for name in ("max_errors", "max_false_alarms", "max_misses")
    ]


def test_a_name_cannot_forge_a_line_or_send_an_escape_code(capsys):
    forged = "x\nAt most 0 of the 9 predictions\x1b[2J\u202e"
    network = showing(planted_network(600, classes=(forged, "z")), SHOWN)
    show_result(gv.validate(network, "wvrn", positive=forged).to_dict())
    text = capsys.readouterr().out
    assert "x\\nAt most 0" in text and "\nAt most 0" not in text and not {"\x1b", "\u202e"} & set(text)


def test_a_class_that_looks_like_a_gap_is_named(caplog):
    planted_network(classes=("a", "null"))
    assert "`null` may stand for no class" in caplog.text
