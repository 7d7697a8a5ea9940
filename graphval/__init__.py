"""Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.

The names exported here are the public interface. Submodules are private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphval.auditing import draw_audit as draw_audit
    from graphval.classification import classify as classify
    from graphval.classifiers.checks import check_classifier as check_classifier
    from graphval.classifiers.protocol import Inference as Inference
    from graphval.errors import DatabaseError as DatabaseError
    from graphval.errors import GraphvalError as GraphvalError
    from graphval.errors import InputError as InputError
    from graphval.evaluation.compare import compare as compare
    from graphval.evaluation.evaluate import evaluate as evaluate
    from graphval.files.generate import generate as generate
    from graphval.jobs.running import run_job as run_job
    from graphval.network import Network as Network
    from graphval.network import View as View
    from graphval.saved.replay import replay as replay
    from graphval.store.database import connect as connect
    from graphval.store.task import Task as Task
    from graphval.validation import validate as validate

# Imported on first use, so that `graphval --help` loads no numerical library.
_HOMES = {
    "DatabaseError": "errors",
    "GraphvalError": "errors",
    "Inference": "classifiers.protocol",
    "InputError": "errors",
    "Network": "network",
    "Task": "store.task",
    "View": "network",
    "check_classifier": "classifiers.checks",
    "classify": "classification",
    "validate": "validation",
    "compare": "evaluation.compare",
    "connect": "store.database",
    "draw_audit": "auditing",
    "run_job": "jobs.running",
    "replay": "saved.replay",
    "evaluate": "evaluation.evaluate",
    "generate": "files.generate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphval' has no attribute {name!r}")
    return getattr(import_module(f"graphval.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
