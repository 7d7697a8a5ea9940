"""`classify --in-database`: the usual learner and its inference, with the links left in Neo4j."""

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from graphval.base.arrays import Ints
from graphval.base.errors import InputError
from graphval.base.ids import now
from graphval.classifiers.collective import Relaxation
from graphval.classifiers.decision import Decided
from graphval.classifiers.learner import Learner
from graphval.classifiers.neighbours import Neighbours
from graphval.classifiers.protocol import Classifier, fit_on_all, name_of
from graphval.classifiers.registry import resolve
from graphval.network.classes import as_text
from graphval.network.snapshot import Network, View
from graphval.network.task import Task
from graphval.predict.classify import describe, prepare
from graphval.predict.results import Classification
from graphval.predict.settings import Predicting
from graphval.predict.sources import Learning, Predicted
from graphval.store.aggregates.neighbours import StoredLinks, require_supported
from graphval.store.aggregates.provisional import provisional_classes
from graphval.store.connection import Connection
from graphval.store.names import check_names
from graphval.store.read.snapshot import snapshot_nodes, with_statistics
from graphval.store.read.transactions import read_statistics
from graphval.store.write.options import Writing
from graphval.store.write.runs import require_write_access
from graphval.workflows.pipeline import Reported, open_task

_ONE_HOP = {"hops": 1, "neighbour_means": False}  # a learner then reads links through `Neighbours` alone
_ONE_HOP_OPTIONS = " ".join(f"--parameter {name}={as_text(value)}" for name, value in _ONE_HOP.items())


def classify_in_database(
    connection: Connection, task: Task, settings: Predicting, writing: Writing
) -> Reported[Classification]:
    if not writing.write:
        raise InputError("--in-database keeps provisional classes on the nodes while it runs. Allow that with --write.")
    require_supported(task, "--in-database")
    if task.path or task.as_of:
        raise InputError(
            f"--in-database follows links inside the database as they are now, so it cannot use "
            f"{'--path' if task.path else '--as-of'}. Leave one of the two out."
        )
    settings, started_at = _one_hop_learner(settings), now()
    names = check_names(connection, task)
    with open_task(connection, task, writing) as opened:
        assert opened.lease is not None
        lease = opened.lease
        network, ids = snapshot_nodes(connection, task)
        network = with_statistics(network, read_statistics(connection, task, ids))
        source, flagging = prepare(network, settings)
        if not isinstance(source, Learning):
            raise InputError("--in-database runs a classifier, and with --predictions there is none. Leave one out.")
        chosen = source.classifier
        require_write_access(lease, task)
        links, view = StoredLinks(connection, task, names, network, ids), network.view()
        with provisional_classes(lease, task, links, network.keys) as neighbours:
            _, prediction = fit_on_all(_reading(neighbours, chosen), view, view, network.classes, settings.seed)

        facts = describe(_with_link_count(network, links), settings, source, flagging, Predicted(prediction))
        facts["settings"]["in_database"] = True
        named = f"--classifier {settings.classifier} " if isinstance(settings.classifier, str) else ""
        facts["model"] = f"in the database; equal to {named}{_ONE_HOP_OPTIONS} in memory, other options alike"
        if flagging:
            facts["warnings"].append("The links stayed in the database, so no `evidence` is listed for flagged nodes.")
        return opened.commit(Classification(**facts, started_at=started_at))


def _one_hop_learner(settings: Predicting) -> Predicting:
    """The classifier and options that the database can serve, which give the same predictions in memory."""
    classifier, inference, parameters = settings.classifier, settings.inference, settings.parameters or {}
    if isinstance(classifier, str) and classifier == "auto":
        classifier = "logistic" if inference else "logistic-ica"
    learner = resolve(classifier, inference=inference, parameters=parameters)
    if not isinstance(learner, Learner) or isinstance(learner.collective, Relaxation) or learner.base == "attributes":
        raise InputError(
            f"--in-database cannot run `{name_of(learner)}`. It takes a learner (logistic, rrf, bayes, tree or a "
            "scikit-learn estimator) with the inference ica, gibbs or none, such as logistic-ica. Use one of those, "
            "or leave --in-database out."
        )
    for name, value in _ONE_HOP.items():
        if parameters.get(name, value) != value:
            raise InputError(
                f"--in-database counts only the classes of direct neighbours, so the parameter `{name}` must be "
                f"{as_text(value)}. Leave it out, or leave --in-database out."
            )
    return replace(settings, classifier=classifier, parameters={**parameters, **_ONE_HOP})


def _with_link_count(network: Network, links: StoredLinks) -> Network:
    """`network` as the result shows it: with what was counted, and a fingerprint that says what it covers."""
    counted = replace(network, links=replace(network.links, count=links.count), notes=(*network.notes, *links.notes))
    vars(counted)["fingerprint"] = f"nodes-only:{network.fingerprint}"
    return counted


def _reading(neighbours: Neighbours, classifier: Classifier) -> Classifier:
    if isinstance(classifier, Decided):
        return replace(classifier, classifier=_reading(neighbours, classifier.classifier))
    assert isinstance(classifier, Learner)
    return _Learner(classifier, neighbours)


@dataclass(frozen=True)
class _Learner:
    learner: Learner
    neighbours: Neighbours

    def fit(self, view: View, train: Ints, seed: int) -> Any:
        model = self.learner.fit_on_links(view, train, seed, self.neighbours)
        return SimpleNamespace(infer=lambda view: model.infer(view, self.neighbours))
