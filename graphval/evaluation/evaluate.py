"""`evaluate`: plan the trials of some protocols, run them, and account for their leaks."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from graphval.base.errors import InputError, require_choice, require_count
from graphval.base.ids import new_id
from graphval.base.options import recordable
from graphval.base.parallel import map_jobs
from graphval.base.progress import log, stage
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import Classifier, name_of
from graphval.classifiers.registry import ClassifierOptions, require_classes, resolve, without_inference
from graphval.evaluation import arguments, between, own_split, temporal, within
from graphval.evaluation.result import Evaluation, side_by_side, tabulate
from graphval.evaluation.runner import BASELINE, WITHOUT_INFERENCE, Experiment, run_trials
from graphval.evaluation.trial import Plan, Trial, evenness
from graphval.network.classes import Class
from graphval.network.snapshot import Network
from graphval.network.task import as_tuple

PROTOCOLS = (*within.PROTOCOLS, "temporal", "between", "split")
_SWEEP = tuple(tenths / 10 for tenths in range(1, 10))


def evaluate(
    network: Network,
    classifier: object = "auto",
    *,
    protocol: str | Sequence[str] | None = None,
    shares: float | Sequence[float] | None = None,
    trials: int = 10,
    positive: Class | None = None,
    period: str = "year",
    train_on: Network | None = None,
    use_shown: str = "inference",
    candidates: Sequence[object] = (),
    split: "pd.Series | pd.DataFrame | None" = None,
    seed: int = 0,
    scheduler: str | None = None,
    workers: int | None = None,
    **options: Unpack[ClassifierOptions],
) -> Evaluation:
    """Score `classifier` on the labelled nodes, by hiding the classes of all but each share of them.

    `protocol` is one name or several: by default `balanced`, or `between` with `train_on`, or `split` with `split`.
    `use_shown` says what the test network's shown classes are for under `between`: inference, training, or validation
    to choose among `classifier` and `candidates`. `options` apply to `classifier` alone.

    Given a list of classifiers, it scores each on the same trials, and the tables get a column `classifier`.
    """
    if isinstance(classifier, list | tuple):
        same: Any = {"protocol": protocol, "shares": shares, "trials": trials, "positive": positive, "period": period}
        same |= {"train_on": train_on, "use_shown": use_shown, "candidates": candidates, "split": split, "seed": seed}
        same |= {"scheduler": scheduler, "workers": workers, **options}
        return side_by_side([evaluate(network, each, **same) for each in classifier])
    arguments.require_scorable(network)
    network, train_on = network._for_class(positive), None if train_on is None else train_on._for_class(positive)
    seed = require_count("--seed", seed, 0)
    candidates = [candidates] if isinstance(candidates, str) else candidates
    protocols = _protocols(protocol, train_on is not None, split is not None)
    _check_use(use_shown, train_on is not None, bool(candidates))
    given = sorted({arguments.require_share(share) for share in as_tuple(shares)})
    if given and set(protocols) <= {"k-fold", "split"}:
        log.warning("Warning: `%s` sets its own share labelled, so --share has no effect.", protocols[0])
    if set(protocols) - {"temporal", "split"}:
        trials = arguments.require_folds("--trials", trials, network)

    whole = network if train_on is None else between.joined(train_on, network)
    plans: list[Plan] = []
    for name in protocols:
        if name == "temporal":
            plans += temporal.plans(network, period, given or (0.0, *_SWEEP), seed)
        elif name == "between":
            sweep = _SWEEP if use_shown == "validation" else (0.0, *_SWEEP)
            plans += between.plans(len(whole) - len(network), use_shown, given or sweep, trials, seed)
        elif name == "split":
            plans += own_split.plans(network, split)
        else:
            plans += within.plans(name, given or _SWEEP, trials, seed)

    positive, scored = arguments.positive_class(whole, positive)
    main = resolve(classifier, positive, **options)
    require_classes(main, whole.classes)
    choices = [main, *(resolve(candidate, positive) for candidate in candidates)]
    classifiers: dict[str, list[Classifier]] = {"": choices, BASELINE: [Prior()]}
    if not candidates and (twin := without_inference(main)) is not None:
        classifiers[WITHOUT_INFERENCE] = [twin]
    experiment = Experiment(network=whole, classifiers=classifiers, positive=scored, seed=seed)
    jobs, evenness_of = _survey(whole, plans)
    done = map_jobs(run_trials, experiment, jobs, description="Running trials", scheduler=scheduler, workers=workers)
    rows = [row | evenness_of[row["protocol"], row["share"]] for rows in done for row in rows]
    rows.sort(key=lambda row: (protocols.index(row["protocol"]), row["share"], row["trial"]))

    settings: dict[str, Any] = {
        "classifier": name_of(main),
        "protocol": list(protocols),
        "shares": sorted({row["share"] for row in rows}),
        "trials": trials,
        "positive": positive,
        "seed": seed,
        **options,
    }
    if "temporal" in protocols:
        settings["period"] = period
    if train_on is not None:
        others = [name_of(candidate) for candidate in choices[1:]]
        settings |= {"train_on": train_on.fingerprint, "use_shown": use_shown, "candidates": others}
    tested: list[Any] = [row.pop("tested_nodes") for row in rows]
    table, summary, undefined = tabulate(rows)
    return Evaluation(
        run_id=new_id(),
        network=network,
        settings=recordable(settings),
        classes=whole.classes,
        positive=None if scored is None else whole.classes[scored],
        trials=table,
        summary=summary,
        undefined=undefined,
        _tested=tested,
        _scored=whole,
    )


def _protocols(protocol: str | Sequence[str] | None, train_on: bool, split: bool) -> tuple[str, ...]:
    names = as_tuple(protocol)
    for name in names:
        require_choice("--protocol", name, PROTOCOLS)
    if "between" in names and not train_on:
        raise InputError("`between` needs a second network to train on. Give it with --train-on.")
    if "split" in names and not split:
        raise InputError("`split` needs the node property that holds your split. Name it with --split.")
    if train_on and (split or set(names) - {"between"}):
        raise InputError("--train-on is for the `between` protocol alone. Run the others separately.")
    return as_tuple([*names, *["between"] * train_on, *["split"] * split]) or ("balanced",)


def _check_use(use_shown: str, train_on: bool, candidates: bool) -> None:
    require_choice("--use-shown", use_shown, between.USES)
    if use_shown != "inference" and not train_on:
        raise InputError(f"--use-shown {use_shown} is for the `between` protocol. Give --train-on too.")
    if (use_shown == "validation") != candidates:
        raise InputError(
            "--use-shown validation chooses among --classifier and each --candidate. Give both options, or neither."
        )


def _survey(network: Network, plans: list[Plan]) -> tuple[list[list[Plan]], dict[tuple[str, float], dict[str, float]]]:
    """Check every trial before any fit. Gives them grouped by the fit that they share, and each sweep's evenness."""
    by_fit: dict[tuple[int, bytes], list[Plan]] = defaultdict(list)
    labelled = network.labelled
    times: dict[tuple[str, float], Any] = defaultdict(lambda: np.zeros(labelled.sum(), dtype=np.int16))
    with stage("Planning trials", len(plans)) as advance:
        for plan in plans:
            trial = plan(network)
            _require_nodes(trial, int(labelled.sum()))
            sets = (trial.train, trial.seen_in_fitting, trial.fitted_among)
            digest = hashlib.sha256(b"".join(np.packbits(nodes).tobytes() for nodes in sets if nodes is not None))
            by_fit[trial.number, digest.digest()].append(plan)
            times[trial.protocol, trial.share] += trial.test[labelled]
            advance(1)
    return list(by_fit.values()), {sweep: evenness(counts) for sweep, counts in times.items()}


def _require_nodes(trial: Trial, labelled: int) -> None:
    for nodes, purpose in ((trial.train, "train on"), (trial.validation, "validate on"), (trial.test, "test")):
        if nodes is not None and not nodes.any():
            raise InputError(
                f"A share of {trial.share:g} of {labelled:,} labelled nodes leaves `{trial.protocol}` no node to "
                f"{purpose}. Give a share nearer 0.5, or label more nodes."
            )
