"""`compare`: is one classifier really better? By network cross-validation (Neville, Gallagher and Eliassi-Rad)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import stats

from graphval.audits.audit import Audit
from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError, require_choice, require_count
from graphval.base.ids import new_id
from graphval.base.options import recordable
from graphval.base.parallel import map_jobs
from graphval.base.randomness import stream
from graphval.bounds.losses import Flagging
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import Classifier, name_of
from graphval.classifiers.registry import ClassifierOptions, require_classes, resolve
from graphval.evaluation import arguments
from graphval.evaluation.comparison import Comparison
from graphval.evaluation.metrics import METRICS, TITLES, Answers, UndefinedError
from graphval.evaluation.on_answers import Answered, score_on_answers
from graphval.evaluation.over_folds import IN_A_FOLD, over_folds
from graphval.evaluation.rivals import rival_in, unseen_alone
from graphval.evaluation.runner import Experiment
from graphval.evaluation.trial import Trial, evidence
from graphval.evaluation.variance import from_test_nodes, from_training_pool
from graphval.evaluation.within import Rotation, draw, require_a_fold_to_test
from graphval.network.classes import Class
from graphval.network.snapshot import Network
from graphval.predict.classify import classifier_for
from graphval.predict.positives import as_two_classes, with_audited_share
from graphval.predict.settings import Predicting, Settings

_LEAST_FOLD = 3  # nodes; a t-test on smaller folds means little
_JACKKNIFE_SHARE = 0.5  # larger samples overlap too much to show how the choice of sample matters


def compare(
    network: Network,
    classifier: object = "auto",
    *,
    against: object = None,
    against_parameters: Mapping[str, Any] | None = None,
    metric: str = "accuracy",
    share: float = 0.5,
    folds: int = 10,
    level: float = 0.05,
    positive: Class | None = None,
    audit: Audit | None = None,
    positives_only: bool = False,
    seed: int = 0,
    scheduler: str | None = None,
    workers: int | None = None,
    **options: Unpack[ClassifierOptions],
) -> Comparison:
    """Test whether `classifier` and `against` differ in `metric` when `share` of the labelled nodes are shown.

    Without `against`, the rival is the network's `predictions` from another tool. With `audit`, both learn from all
    the labels and are scored on its answers; with `positives_only` too, they learn from the answers of other folds.
    `level` is the chance allowed of claiming a difference that is not there. `options` apply to `classifier` alone.
    """
    require_choice("--metric", metric, METRICS)
    seed, share = require_count("--seed", seed, 0), arguments.require_share(share)
    if not 0 < level <= 0.5:
        raise InputError(f"--level is {level}. Give a chance above 0 and up to 0.5, such as 0.05.")
    if positives_only and audit is None:
        raise InputError("Positives alone can score no classifier. Start and answer an audit, whose answers can.")
    answered, given = None, network
    network = network._for_class(positive) if isinstance(network, Network) else network
    if audit is None:
        arguments.require_scorable(network)
        network = unseen_alone(network) if against is None and network.supplied else network
        truth = network.codes
    else:
        if not positives_only and len(np.unique(network.codes[network.known])) == 1:
            raise InputError(
                "The labels are all of one class. If only that was recorded, add --positives-only --positive."
            )
        network = as_two_classes(network, Predicting(positive=positive, positives_only=positives_only))
        answered, truth = Answered.of(audit, network), network.codes.copy()
        truth[answered.nodes] = answered.truth
    positive, scored = arguments.positive_class(network, positive)

    def resolved(named: object, **tuning: Any) -> Classifier:
        if not positives_only:
            return resolve(named, positive, **tuning)
        settings = Settings(named, positive=positive, positives_only=True, **tuning)
        return classifier_for(network, with_audited_share(network, settings, audit), Flagging(scored or 0))

    first = resolved(classifier, **options)
    second = rival_in(network, truth, metric) if against is None else resolved(against, parameters=against_parameters)
    require_classes(first, network.classes)
    classifiers: dict[str, Classifier] = {"score": first, "against_score": second, "baseline_score": Prior()}
    if answered is None:
        listed = {name: [each] for name, each in classifiers.items()}
        experiment = Experiment(network=network, classifiers=listed, positive=scored, seed=seed)
        table, error = _cross_validate(experiment, metric, share, folds, scheduler=scheduler, workers=workers)
    else:
        folds = require_count("--folds", folds, 2) if positives_only else 1
        how: Any = {"metric": metric, "positive": scored, "folds": min(folds, len(answered.nodes)), "seed": seed}
        (table, error), share = score_on_answers(network, answered, classifiers, **how), 1.0
    table["difference"] = table.score - table.against_score
    freedom = (len(table) if answered is None else len(answered.nodes)) - 1
    difference, margin = float(table.difference.mean()), float(stats.t.isf(level / 2, freedom)) * error
    statistic = abs(difference) / error if error else np.inf if difference else 0.0

    names = name_of(first), name_of(second)
    if names[0] == names[1]:
        names = f"{names[0]} (first)", f"{names[1]} (second)"
    settings = {"classifier": name_of(first), "against": name_of(second), "metric": metric, "share": share}
    settings |= {"folds": folds, "level": float(level), "positive": positive, "seed": seed}
    settings |= {"audit": audit and audit.audit_id, "positives_only": positives_only or None}
    return Comparison(
        run_id=new_id(),
        network=given,
        settings=recordable({**settings, **options, "against_parameters": against_parameters}),
        classifier=names[0],
        against=names[1],
        metric=metric,
        share=share,
        level=float(level),
        seed=seed,
        **table[list(classifiers)].mean().to_dict(),
        difference=difference,
        interval=(difference - margin, difference + margin),
        p_value=float(2 * stats.t.sf(statistic, freedom)),
        trials=table,
    )


def _cross_validate(
    experiment: Experiment, metric: str, share: float, folds: int, **where: Any
) -> tuple["pd.DataFrame", float]:
    """A row of scores for each fold, and the standard error of the mean difference."""
    network = experiment.network
    folds = arguments.require_folds("--folds", folds, network, _LEAST_FOLD)
    require_a_fold_to_test(share, folds, "--folds")
    if not round(share * network.labelled.sum()):
        raise InputError(f"--share {share:g} leaves no labelled node to learn from. Give a larger share.")
    shares = sorted({share, min(share, _JACKKNIFE_SHARE)})
    job, items = partial(_run_fold, metric, folds), list(product(shares, range(folds)))
    done = map_jobs(job, experiment, items, description="Running folds", **where)
    scored_folds, jackknife_folds = done[-folds:], done[:folds]
    table = pd.DataFrame([fold.row for fold in scored_folds])
    for name in experiment.classifiers:
        table[name] = over_folds(metric, [fold.answers[name] for fold in scored_folds]).by_fold
    by_fold = (table.score - table.against_score).to_numpy()
    by_sample = np.array([fold.on_all_hidden for fold in jackknife_folds])
    return table, math.sqrt(
        from_test_nodes(network, _influence(metric, scored_folds), by_fold, experiment.seed)
        + from_training_pool(by_sample, _influence(metric, jackknife_folds), shares[0])
    )


def fold_trial(network: Network, share: float, number: int, folds: int, seed: int) -> Trial:
    """Test one fold, and draw the shown nodes from outside it."""
    labelled, test = network.labelled, Rotation(network, number, folds, seed).last_fold()
    shown = draw(labelled & ~test, round(share * labelled.sum()), stream(seed, "compare", number)) | evidence(network)
    return Trial(
        protocol="network-cross-validation",
        share=share,
        number=number,
        train=shown,
        seen_in_fitting=shown,
        seen_in_inference=shown,
        test=test,
    )


@dataclass(frozen=True, eq=False)
class _Fold:
    row: dict[str, float]
    nodes: Ints
    answers: dict[str, Answers]  # each classifier's, for `nodes`
    on_all_hidden: float  # the difference, were every hidden node scored


def _influence(metric: str, folds: list[_Fold]) -> Floats:
    """Each labelled node's part in the mean difference, in node order."""
    order = np.argsort(np.concatenate([fold.nodes for fold in folds]))
    first, second = (over_folds(metric, [fold.answers[name] for fold in folds]) for name in ("score", "against_score"))
    return (first.influence - second.influence)[order]


def _run_fold(metric: str, folds: int, experiment: Experiment, item: tuple[float, int]) -> _Fold:
    network, measure = experiment.network, IN_A_FOLD[metric]
    trial = fold_trial(network, *item, folds, experiment.seed)
    outcomes = {name: outcome for name, (outcome,) in experiment.infer(trial, experiment.fit(trial)).items()}
    answers = {name: outcome.answers(trial.test) for name, outcome in outcomes.items()}
    try:
        measure(answers["score"])
    except UndefinedError as reason:
        raise InputError(
            f"The {TITLES[metric]} of a fold of {trial.test.sum():,} nodes is undefined: {reason}. "
            "Give fewer --folds, or another --metric."
        ) from None
    hidden = network.labelled & ~trial.seen_in_inference
    wide_first, wide_second = (measure(outcomes[name].answers(hidden)).value for name in ("score", "against_score"))
    row: dict[str, float] = {"trial": trial.number, "trained": int(trial.train.sum()), "tested": int(trial.test.sum())}
    return _Fold(row, np.flatnonzero(trial.test), answers, wide_first - wide_second)
