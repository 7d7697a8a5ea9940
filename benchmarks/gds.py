"""The peer of the whole job: Neo4j GDS's node-classification pipeline, on the store of a local server.

    with gds_server(home) as connection:
        seconds = run_pipeline(connection, "Account", "TRANSFER", "class_code", "gds_predicted")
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

from graphval.server.jars import fetch, read_jar_list
from graphval.server.java import Release
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.queries import quote

_JARS = Path(__file__).with_name("gds_jars.txt")
_LABELLED, _WORKING = "GdsLabelled", "GdsWorking"
_NAME = "peer"  # of the projection, the pipeline and the model
_PIPELINE = "gds.beta.pipeline.nodeClassification"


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


def run_pipeline(
    connection: Connection, node_label: str, relationship: str, target: str, predicted: str, *, seed: int = 0
) -> dict[str, float]:
    """Predict `target`, an integer, into `predicted` on the nodes that lack it. Returns the seconds of each stage.

    FastRP embeddings of 128 dimensions feed a logistic regression, on two threads. All else is GDS's default.
    """
    _drop_from_memory(connection)
    # GDS tells the nodes to train on from those to predict by node label only.
    for label, known in ((_LABELLED, "IS NOT NULL"), (_WORKING, "IS NULL")):
        _for_each(connection, f"(n:{quote(node_label)}) WHERE n.{quote(target)} {known}", f"SET n:{label}")
    connection.write(f"CALL {_PIPELINE}.create($name)", name=_NAME)
    connection.write(f"CALL {_PIPELINE}.selectFeatures($name, 'embedding')", name=_NAME)
    connection.write(f"CALL {_PIPELINE}.addLogisticRegression($name)", name=_NAME)

    stages = {
        "project": f"""gds.graph.project($name, {{{_LABELLED}: {{properties: $target}}, {_WORKING}: {{}}}},
            {{LINK: {{type: $relationship, orientation: 'UNDIRECTED'}}}}, {{readConcurrency: 2}})""",
        "embed": """gds.fastRP.mutate($name,
            {embeddingDimension: 128, mutateProperty: 'embedding', randomSeed: $seed, concurrency: 2})""",
        "train": f"""{_PIPELINE}.train($name, {{pipeline: $name, modelName: $name, targetNodeLabels: ['{_LABELLED}'],
            targetProperty: $target, metrics: ['ACCURACY'], randomSeed: $seed, concurrency: 2}})""",
        "predict and write": f"""{_PIPELINE}.predict.write($name,
            {{modelName: $name, targetNodeLabels: ['{_WORKING}'], writeProperty: $predicted, concurrency: 2}})""",
    }
    seconds = {}
    for name, call in stages.items():
        started = time.perf_counter()
        connection.write(
            f"CALL {call}", name=_NAME, relationship=relationship, target=target, predicted=predicted, seed=seed
        )
        seconds[name] = time.perf_counter() - started
    return seconds


def clean_up(connection: Connection, node_label: str, predicted: str) -> None:
    """Undo `run_pipeline`: its node labels, its predictions and what it holds in memory."""
    _drop_from_memory(connection)
    _for_each(connection, f"(n:{quote(node_label)})", f"REMOVE n:{_LABELLED}:{_WORKING}, n.{quote(predicted)}")


def _drop_from_memory(connection: Connection) -> None:
    for kind in ("model", "pipeline", "graph"):
        connection.write(f"CALL gds.{kind}.drop($name, false)", name=_NAME)


def _for_each(connection: Connection, nodes: str, change: str) -> None:
    with connection.driver.session() as session:  # IN TRANSACTIONS needs an implicit transaction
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
        print(run_pipeline(connection, "Node", "LINK", "class", "predicted"))
        scores = "count(n.predicted) AS predicted, avg(toInteger(n.predicted = n.truth)) AS accuracy"
        print(*connection.read(f"MATCH (n:Node) WHERE n.class IS NULL RETURN {scores}"))
        clean_up(connection, "Node", "predicted")
        print(*connection.read("MATCH (n) RETURN labels(n) AS labels, count(n) AS nodes, count(n.predicted) AS left"))


if __name__ == "__main__":
    main()
