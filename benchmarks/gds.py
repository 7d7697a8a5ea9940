"""The peer of the whole job: Neo4j GDS's node-classification pipeline, on the store of a local server.

    with gds_server(home) as connection:
        mark(connection, "Account", "class_code", classes=2)
        seconds = run_pipeline(connection, "TRANSFER", "class_code", "gds_predicted")
        ...  # read gds_predicted
        clean_up(connection, "Account", "gds_predicted")

`python -m benchmarks.gds` tries it on a small planted network.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from graphval.server.jars import fetch, read_jar_list
from graphval.server.java import Release
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.names import read_names
from graphval.store.queries import quote

_JARS = Path(__file__).with_name("gds_jars.txt")
_LABELLED, _WORKING, _TRAINING, _SHOWN = "GdsLabelled", "GdsWorking", "GdsTraining", "gds_shows_"
_NAME = "peer"  # of the projection, the pipeline and the model
_PIPELINE = "gds.beta.pipeline.nodeClassification"
_TUNED_EMBEDDING: dict[str, Any] = {"embeddingDimension": 32, "propertyRatio": 1.0, "iterationWeights": [0.2, 1.0, 1.0]}
_TUNED_LEARNER = {"learningRate": 0.1, "maxEpochs": 300, "patience": 5, "tolerance": 1e-4}


@contextmanager
def gds_server(home: Path, heap: str = "8g") -> Iterator[Connection]:
    """Run Neo4j 5.26 with GDS on the store in `home`, whose own server must be stopped."""
    release = Release(
        jar_lists=(*Release().jar_lists, _JARS),
        settings={"dbms.security.procedures.unrestricted": "gds.*", "server.directories.plugins": "gds"},
        heap=heap,
    )
    server = LocalServer(home, release=release)
    if server.status().pid is not None:
        raise RuntimeError(f"Stop the server in {home} first: it runs without GDS.")
    # Neo4j looks for procedures in the plugins folder, and for GDS's extensions on the class path.
    plugins = server.folder / "gds"
    plugins.mkdir(parents=True, exist_ok=True)
    try:
        for jar in fetch(read_jar_list(_JARS)):
            shutil.copy(jar, plugins)
        with closing(Connection(server.start())) as connection:
            yield connection
    finally:
        server.stop()
        shutil.rmtree(plugins)


def mark(connection: Connection, node_label: str, target: str, classes: int) -> None:
    """GDS tells the nodes to train on from those to predict by node label only. `target` counts from 0.

    For the tuned pipeline, four labelled nodes in five show their class to their neighbours, and the fifth trains.
    """
    nodes, known = f"(n:{quote(node_label)})", f"n.{quote(target)}"
    _for_each(connection, f"{nodes} WHERE {known} IS NULL", f"SET n:{_WORKING}")
    _for_each(connection, f"{nodes} WHERE {known} IS NOT NULL", f"SET n:{_LABELLED}")
    _for_each(connection, f"(n:{_LABELLED}) WHERE id(n) % 5 = 0", f"SET n:{_TRAINING}")
    shown = ", ".join(f"n.{_SHOWN}{code} = toFloat(toInteger({known} = {code}))" for code in range(classes))
    _for_each(connection, f"(n:{_LABELLED}) WHERE NOT n:{_TRAINING}", f"SET {shown}")


def run_pipeline(
    connection: Connection, relationship: str, target: str, predicted: str, *, tuned: bool = False, seed: int = 0
) -> dict[str, float]:
    """Predict `target` into `predicted` on the marked nodes that lack it. Returns the seconds of each stage.

    FastRP embeddings feed a logistic regression, on two threads. Untuned, they have 128 dimensions and all else is
    GDS's default, so they see no class. Tuned, they spread the shown classes over three hops, and training is longer.
    """
    _drop_from_memory(connection)
    nodes: dict[str, Any] = {_LABELLED: {"properties": target}, _WORKING: {}}
    shown, embedding, learner, examples = {}, {"embeddingDimension": 128}, {}, _LABELLED
    if tuned:
        nodes, examples = {_LABELLED: {}, _WORKING: {}, _TRAINING: {"properties": target}}, _TRAINING
        shown = {name: {"defaultValue": 0.0} for name in _shown(connection)}
        embedding, learner = _TUNED_EMBEDDING | {"featureProperties": list(shown)}, _TUNED_LEARNER
    connection.write(f"CALL {_PIPELINE}.create($name)", name=_NAME)
    connection.write(f"CALL {_PIPELINE}.selectFeatures($name, 'embedding')", name=_NAME)
    connection.write(f"CALL {_PIPELINE}.addLogisticRegression($name, $learner)", name=_NAME, learner=learner)

    stages = {
        "project": """gds.graph.project($name, $nodes, {LINK: {type: $relationship, orientation: 'UNDIRECTED'}},
            {nodeProperties: $shown, readConcurrency: 2})""",
        "embed": "gds.fastRP.mutate($name, $embedding)",
        "train": f"""{_PIPELINE}.train($name, {{pipeline: $name, modelName: $name, targetNodeLabels: ['{examples}'],
            targetProperty: $target, metrics: ['ACCURACY'], randomSeed: $seed, concurrency: 2}})""",
        "predict and write": f"""{_PIPELINE}.predict.write($name,
            {{modelName: $name, targetNodeLabels: ['{_WORKING}'], writeProperty: $predicted, concurrency: 2}})""",
    }
    values = {"name": _NAME, "relationship": relationship, "target": target, "predicted": predicted, "seed": seed}
    embedding = embedding | {"mutateProperty": "embedding", "randomSeed": seed, "concurrency": 2}
    seconds = {}
    for name, call in stages.items():
        started = time.perf_counter()
        connection.driver.execute_query(f"CALL {call}", **values, nodes=nodes, shown=shown, embedding=embedding)
        seconds[name] = time.perf_counter() - started
    return seconds


def clean_up(connection: Connection, node_label: str, predicted: str) -> None:
    """Undo `mark` and `run_pipeline`: their node labels and properties, and what GDS holds in memory."""
    _drop_from_memory(connection)
    properties = ", ".join(f"n.{quote(name)}" for name in (predicted, *_shown(connection)))
    _for_each(connection, f"(n:{quote(node_label)})", f"REMOVE n:{_LABELLED}:{_WORKING}:{_TRAINING}, {properties}")


def _shown(connection: Connection) -> list[str]:
    return sorted(name for name in read_names(connection).properties if name.startswith(_SHOWN))


def _drop_from_memory(connection: Connection) -> None:
    for kind in ("model", "pipeline", "graph"):
        connection.write(f"CALL gds.{kind}.drop($name, false)", name=_NAME)


def _for_each(connection: Connection, nodes: str, change: str) -> None:
    with connection.driver.session(
        notifications_min_severity="OFF"
    ) as session:  # IN TRANSACTIONS needs an implicit transaction
        session.run(f"MATCH {nodes} CALL (n) {{ {change} }} IN TRANSACTIONS OF 50000 ROWS").consume()


def main() -> None:
    with tempfile.TemporaryDirectory() as home, gds_server(Path(home)) as connection:
        # Four classes, a fifth of the nodes labelled, and four links in five within a class.
        connection.write("""
            UNWIND range(0, 3999) AS i CREATE (n:Node {truth: i % 4, class: CASE WHEN i % 5 = 0 THEN i % 4 END})
            WITH collect(n) AS nodes UNWIND nodes AS a UNWIND range(1, 10) AS link
            WITH a, nodes, 4 * toInteger(rand() * 1000) + CASE WHEN link > 8 THEN toInteger(a.truth + 1 + rand() * 3)
                ELSE a.truth END % 4 AS far
            WITH a, nodes[far] AS b CREATE (a)-[:LINK]->(b)""")
        mark(connection, "Node", "class", 4)
        scores = "count(n.predicted) AS predicted, avg(toInteger(n.predicted = n.truth)) AS accuracy"
        for tuned in (False, True):
            print(run_pipeline(connection, "LINK", "class", "predicted", tuned=tuned))
            print(*connection.read(f"MATCH (n:Node) WHERE n.class IS NULL RETURN {scores}"))
        clean_up(connection, "Node", "predicted")
        print(*connection.read("MATCH (n) RETURN labels(n) AS labels, count(n) AS nodes, count(n.predicted) AS left"))


if __name__ == "__main__":
    main()
