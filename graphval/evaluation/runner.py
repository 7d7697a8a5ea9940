"""The one runner: fit on a trial's sets, infer, and score. Classifiers meet a network here only as views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.randomness import stream
from graphval.classifiers.protocol import Classifier, Model, name_of, predict
from graphval.evaluation.metrics import Answers, accuracy, all_metrics
from graphval.evaluation.trial import Plan, Trial, leaks
from graphval.network.snapshot import Network, View

BASELINE = "baseline_"
WITHOUT_INFERENCE = "without_inference_"


@dataclass(frozen=True, kw_only=True, eq=False)
class Experiment:
    """What all the trials share."""

    network: Network
    # By the prefix of their columns. Where there are several, the trial's validation set chooses one.
    classifiers: Mapping[str, Sequence[Classifier]]
    positive: int | None
    seed: int

    def fit(self, trial: Trial) -> dict[str, list[Model]]:
        view = self._view(trial.seen_in_fitting, trial.fitted_among)
        if trial.lag and view._timeline:
            view = replace(view, _timeline=replace(view._timeline, lag=trial.lag))
        train = np.flatnonzero(trial.train if trial.fitted_among is None else trial.train[trial.fitted_among])
        return {
            prefix: [classifier.fit(view, train.copy(), self._seed(trial)) for classifier in choices]
            for prefix, choices in self.classifiers.items()
        }

    def infer(self, trial: Trial, models: Mapping[str, Sequence[Model]]) -> dict[str, list["Outcome"]]:
        view = self._view(trial.seen_in_inference, trial.inferred_among)
        return {
            prefix: [Outcome(self, trial, model, view, self._seed(trial)) for model in choices]
            for prefix, choices in models.items()
        }

    def _view(self, shown: Mask, among: Mask | None) -> View:
        return self.network.view(shown) if among is None else self.network._among(among).view(shown[among])

    def _seed(self, trial: Trial) -> int:
        return int(stream(self.seed, "trial", trial.number).integers(2**31))


class TestedNodes(NamedTuple):
    """What one trial predicted for its test nodes, in few bytes."""

    packed: Array  # the test mask, by `np.packbits`
    predicted: Ints
    confidence: Floats


class Outcome:
    """One model's predictions in one trial, to be read off for any set of nodes."""

    def __init__(self, experiment: Experiment, trial: Trial, model: Model, view: View, seed: int) -> None:
        self._experiment = experiment
        self._present = slice(None) if trial.inferred_among is None else trial.inferred_among
        self._prediction = predict(model, view, experiment.network.classes, seed)
        self.converged = self._prediction.converged

    def answers(self, nodes: Mask) -> Answers:
        rows = nodes[self._present]
        return Answers(
            truth=self._experiment.network.codes[nodes],
            predicted=self._prediction.codes[rows],
            probabilities=self._prediction.probabilities[rows],
            positive=self._experiment.positive,
        )

    def reached(self, nodes: Mask) -> float:
        return float(self._prediction.reached[nodes[self._present]].mean())


def run_trials(experiment: Experiment, plans: Sequence[Plan]) -> list[dict[str, Any]]:
    """A row for each of some trials that share their number and their fitting sets, and so one fit."""
    models = experiment.fit(plans[0](experiment.network))
    trials = (plan(experiment.network) for plan in plans)
    return [_row(experiment, trial, experiment.infer(trial, models)) for trial in trials]


def _row(experiment: Experiment, trial: Trial, outcomes: Mapping[str, Sequence[Outcome]]) -> dict[str, Any]:
    row: dict[str, Any] = {
        "protocol": trial.protocol,
        "share": trial.share,
        "trial": trial.number,
        "name": trial.name,
        "trained": int(trial.train.sum()),
        "shown": int(trial.seen_in_inference.sum()),
        "tested": int(trial.test.sum()),
        **leaks(experiment.network, trial),
    }
    undefined: dict[str, str] = {}
    for prefix, choices in outcomes.items():
        best = 0
        if trial.validation is not None and len(choices) > 1:
            best = int(np.argmax([accuracy(choice.answers(trial.validation)).value for choice in choices]))
            row["chosen"] = name_of(experiment.classifiers[prefix][best])
        if not prefix:
            row |= {"reached": choices[best].reached(trial.test), "converged": choices[best].converged}
        answers = choices[best].answers(trial.test)
        values, reasons = all_metrics(answers, experiment.network.classes)
        if not prefix:
            sure = answers.probabilities[np.arange(len(answers.truth)), answers.predicted]
            row["tested_nodes"] = TestedNodes(
                np.packbits(trial.test), answers.predicted.astype(np.int16), sure.astype(np.float16)
            )
        row |= {prefix + name: value for name, value in values.items()}
        undefined |= {prefix + name: reason for name, reason in reasons.items()}
    return row | {"undefined": undefined}
