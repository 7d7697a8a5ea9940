"""The library's door to Neo4j."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

import pandas as pd

from graphval.audits.audit import Audit
from graphval.audits.frozen import Frozen
from graphval.base.errors import InputError, UnreadableAuditError
from graphval.base.notebook import Page
from graphval.base.paths import home
from graphval.base.progress import log
from graphval.base.public import public
from graphval.bounds.limits import Limits
from graphval.network.classes import Class, plain
from graphval.network.snapshot import Network
from graphval.network.task import Identity, Task, as_tuple
from graphval.predict.results import Classification, Validation
from graphval.predict.settings import Predicting, Settings
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.load.report import LoadReport
from graphval.store.names import require_properties
from graphval.store.read.audited import stored_answers
from graphval.store.read.nodes import values_by_key
from graphval.store.read.snapshot import snapshot
from graphval.store.write.clearing import Cleared, clear
from graphval.store.write.options import GatedWriting, Writing
from graphval.store.write.runs import Storable, Written
from graphval.workflows import auditing
from graphval.workflows.browser import Browsing, browse
from graphval.workflows.features import FeatureTable, features
from graphval.workflows.history import History, earlier_runs, run_facts
from graphval.workflows.in_database import classify_in_database
from graphval.workflows.login import open_connection
from graphval.workflows.pipeline import validate_task
from graphval.workflows.state import task_of_audit
from graphval.workflows.state_store import read_state
from graphval.workflows.storing import store_alone

if TYPE_CHECKING:
    from py2neo import Graph

    from graphval.base import keyword_types
    from graphval.workflows.scoring import Scorer


class Database:
    """An open connection. Use it in a `with` block, or call `close`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._scorers: dict[object, Scorer] = {}

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @public()
    def load(
        self,
        nodes: Any = None,
        edges: Any = None,
        *,
        node_label: str,
        relationship: str | None = None,
        key: str = "id",
        link: Mapping[str, str] | None = None,
        target_node_label: str | None = None,
        unknown_nodes: Literal["refuse", "create", "skip"] | None = None,
        replace: bool = False,
        discard_added: bool = False,
        append: bool = False,
        add_to_existing: bool = False,
        source_column: str | None = None,
        target_column: str | None = None,
        node_columns: Sequence[str] | None = None,
        edge_columns: Sequence[str] | None = None,
        column_type: Mapping[str, str] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        dry_run: bool = False,
    ) -> LoadReport:
        """`graphval load`. A repeat does nothing, and an interrupted load resumes.

        Args:
            nodes: A file, a DataFrame of pandas or polars, or a whole NetworkX graph.
            edges: A file or a DataFrame of links.
            node_label: The node label to give the nodes, such as Paper.
            relationship: The links' type. Default: their column :TYPE, or else LINKS_TO.
            key: The column, and so the property, that identifies a node.
            link: By column, a node label. Each value of that column becomes such a node, linked to its rows.
            target_node_label: The node label of the links' targets, if it is another.
            unknown_nodes: What to do with links to unknown nodes.
            replace: First delete what earlier loads created.
            discard_added: Let `replace` delete properties and node labels that were added since.
            append: Add links even between nodes that have one.
            add_to_existing: Use a node label that is not graphval's.
            source_column: The column of each link's source.
            target_column: The column of each link's target.
            node_columns: Names for a file of nodes that has no header.
            edge_columns: Names for a file of links that has no header.
            column_type: By column: text, integer, number, boolean, tokens or vector.
            decimal: The decimal mark, where it is in doubt.
            encoding: Such as cp1252 or utf-16. Default: UTF-8.
            dry_run: Say what the files hold, and write nothing.
        """
        options = {name: value for name, value in locals().items() if name != "self"}
        from graphval.store.load.run import load

        return load(self._connection, **options)

    def inspect(self, task: Task | None = None, *, seed: int = 0) -> dict[str, Any]:
        """What a task's network is like and what would go wrong; with no task, what the database holds."""
        from graphval.workflows.inspection import inspect_database, inspect_task

        return inspect_database(self._connection, seed) if task is None else inspect_task(self._connection, task, seed)

    def snapshot(self, task: Task) -> Network:
        """Read the task's network."""
        return snapshot(self._connection, task)

    def features(self, task: Task, *, write: bool = False) -> FeatureTable:
        """Neighbour-class aggregates and cohorts, by Cypher. They see every stored class: never evaluate on them."""
        return features(self._connection, task, write=write)

    @public(Settings, GatedWriting)
    def validate(
        self, task: Task, classifier: Any = "auto", **options: "Unpack[keyword_types.DatabaseValidate]"
    ) -> Validation:
        """`graphval validate`: read the task, rest on its audits, hold it to its limits, and with `write` store it.

        Example:
            result = db.validate(task, max_error=0.1, write=True)
        """
        given: dict[str, Any] = dict(options)
        writing = GatedWriting(**{each.name: given.pop(each.name, each.default) for each in fields(GatedWriting)})
        writing.require_write()
        return validate_task(self._connection, task, Settings(classifier, **given), writing)[0]

    @public(Predicting)
    def classify(
        self, task: Task, classifier: Any = "auto", *, write: bool = False, add_labels: bool = False, **options: Any
    ) -> Classification:
        """`classify --in-database`: predict and store the run without reading the links.

        Args:
            write: It must be true, since provisional classes are kept on the nodes meanwhile.
            add_labels: Add a node label per predicted class, for Browser's colours.
        """
        settings = Predicting(classifier, **options)
        return classify_in_database(self._connection, task, settings, Writing(write=write, add_labels=add_labels))[0]

    @public()
    def score(
        self, task: Task, keys: Any, *, reasons: bool = False, write: bool = False, trusted: str | Sequence[str] = ()
    ) -> pd.DataFrame:
        """`graphval score`: apply the model of the predictions in force to some nodes, as the database has them now.

        Args:
            task: It names the run. That run's own features and links count.
            keys: One key or several.
            reasons: Add what each score fell without.
            write: Keep each unlabelled node's first score on it.
            trusted: If the model holds a class of your own: that class's import path, or its module's.

        Returns:
            A row for each key: `found`, `predicted`, `confidence`, `reached`, `known_class`, `run_id`, a
            `probability_CLASS` for each class and, if the run had a `positive` class, `flagged`. `guaranteed` is false.
        """
        from graphval.workflows.scoring import Scorer, as_table

        if (which := (task.identity, task.scope, as_tuple(trusted))) not in self._scorers:
            self._scorers[which] = Scorer(self._connection, task, as_tuple(trusted))
        listed = [keys] if isinstance(keys, str) or not isinstance(keys, Iterable) else keys
        return as_table(self._scorers[which].score(list(map(plain, listed)), with_reasons=reasons, write=write))

    def history(self, task: Task, key: str | int) -> pd.DataFrame:
        """`graphval history`: each change in what was predicted for one node, and people's answers, oldest first."""
        from graphval.workflows.node_history import node_history

        found = node_history(self._connection, task, key)
        for note in found["notes"]:
            log.warning("Warning: %s", note)
        return pd.DataFrame(
            found["events"], columns=["at", "event", "class", "flagged", "run_id", "in_force", "by", "note"]
        )

    def node_values(self, task: Task, network: Network, name: str) -> pd.Series:
        """The property `name` of each of the network's nodes, by key."""
        require_properties(self._connection, task.node_label, [("--split", name)])
        return values_by_key(self._connection, task, network.keys, name)

    @public(GatedWriting, without=["write", "refit_every"])
    def write(self, result: Storable, *, write_anyway: bool = False, add_labels: bool = False, **more: Any) -> Written:
        """Store a run. If one of its limits is not met, the previous predictions stay unless `write_anyway`."""
        if "classifier" in getattr(result, "summary", ()):
            raise InputError("A stored run is about one classifier. Evaluate each by itself to store it.")
        writing = GatedWriting(write=True, write_anyway=write_anyway, add_labels=add_labels, **more)
        return store_alone(self._connection, result, writing)

    def runs(self, *, node_label: str | None = None, target: str | None = None) -> list[dict[str, Any]]:
        """The stored runs, newest first, each with its `standing`."""
        return History(self._connection).runs(node_label=node_label, target=target)

    def run(self, run_id: str) -> dict[str, Any]:
        """One stored run, by id or as `latest`. Its `result` is what `--json` printed."""
        return History(self._connection).run(run_id)

    def report(self, run_id: str) -> str:
        """One stored run, by id or as `latest`, as a self-contained HTML page."""
        from graphval.report.page import render_page

        history = History(self._connection)
        run = history.run(run_id, kind=records.REPORTED)
        if run["kind"] not in records.REPORTED:
            raise InputError(
                f"Run {run['id']} stored features, and has no report. `graphval runs list` shows the others."
            )
        facts = run_facts(history.state_of(run), run["id"])
        return Page(render_page(facts, earlier_runs(history.state_of(run), facts)))

    def browse(self, task: Task, *, browser_url: str | None = None) -> Browsing:
        """The task's ready queries and style for Neo4j Browser, with links that open them."""
        return browse(self._connection, task, browser_url)

    def clear(
        self, *, node_label: str, target: str, scope: str | None = None, answers_to: str | Path | None = None
    ) -> Cleared:
        """Remove the task's predictions, runs, audits and saved files, or only those of one `scope`.

        People's answers are first saved as files, in the folder `answers_to` or else in GRAPHVAL_HOME.
        """
        task, folder = Identity(node_label, target), Path(answers_to or home() / "answers")
        with Lease(self._connection, *task) as lease:
            answers = auditing.keep_answers(self._connection, task, scope, folder)
            return replace(clear(lease, *task, scope), answers=answers)

    def predictions(self, task: Task, name: str) -> Frozen:
        """Another tool's predictions in the property `name`, for `draw_audit` or `start_audit`."""
        return auditing.stored_predictions(self._connection, replace(task, predictions=name))

    def write_audit(self, audit: Audit) -> None:
        """Store an audit, keeping the answers that are stored already, and withdraw any guarantee that it undoes."""
        for done in auditing.write_audit(self._connection, audit)["withdrawals"]:
            log.warning("Warning: %s", done)

    def audit(self, audit_id: str) -> Audit:
        """One stored audit, by id or as `latest`. Whether its figures stand is in `audits`."""
        return auditing.open_stored(self._connection, audit_id)[1]

    def audits(self, *, node_label: str | None = None, target: str | None = None) -> list[dict[str, Any]]:
        """The stored audits, newest first, each with its `standing`."""
        return History(self._connection).audits(node_label=node_label, target=target)

    @public(Limits)
    def answer_audit(
        self,
        audit_id: str,
        answers: Any = None,
        answers_property: str | None = None,
        *,
        positive: Class | None = None,
        classes: Class | Sequence[Class] = (),
        encoding: str | None = None,
        reread: bool = False,
        changed: bool = False,
        **limits: Any,
    ) -> dict[str, Any]:
        """`audit answer`, with its refusals and limits. Returns the audit's JSON object.

        Args:
            audit_id: The audit's id, or `latest`.
            answers: A filled-in sheet or its file, or classes by key.
            answers_property: In place of `answers`, the property that holds them.
            positive: For a fixed audit, a class of interest that was not named at the draw.
            classes: Classes that the predictions did not know, and that answers may name.
            encoding: The file's encoding, if it is not UTF-8.
            reread: Pass over what has been said before, so that an old sheet cannot undo a correction.
            changed: These nodes' classes have changed. Otherwise an answer that differs corrects the earlier one.
        """
        reading = {"positive": positive, "classes": classes, "encoding": encoding, "reread": reread, "changed": changed}
        return auditing.answer(self._connection, audit_id, answers, answers_property, Limits(**limits), **reading)

    def closed_audit(self, task: Task) -> Audit | None:
        """The closed or standing audit for `validate` to rest on, if the task has one."""
        if (state := read_state(self._connection, task)).hidden:
            raise UnreadableAuditError(state.hidden)
        return state.current_audit(task)

    def answers(self, audit: Audit, name: str) -> dict[object, object]:
        """The answers that auditors left in the property `name`, for `Audit.answer`."""
        return stored_answers(self._connection, task_of_audit(audit), audit, name)


def connect(
    uri: "str | Graph | None" = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    env_file: str | Path | None = None,
) -> Database:
    """Connect to the server that the arguments or the NEO4J_* variables name, or else to the local one.

    `uri` may also be a `py2neo.Graph`, whose address, login and database are then used.
    """
    return Database(open_connection(uri, username, password, database, env_file))
