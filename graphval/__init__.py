"""Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.

The names exported here are the public interface. Submodules are private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphval.base.errors import DatabaseError as DatabaseError
    from graphval.base.errors import GraphvalError as GraphvalError
    from graphval.base.errors import InputError as InputError
    from graphval.classifiers.checks import check_classifier as check_classifier
    from graphval.classifiers.protocol import Inference as Inference
    from graphval.evaluation.compare import compare as compare
    from graphval.evaluation.evaluate import evaluate as evaluate
    from graphval.network.snapshot import Network as Network
    from graphval.network.snapshot import View as View
    from graphval.network.task import Task as Task
    from graphval.predict.classify import classify as classify
    from graphval.predict.validate import validate as validate
    from graphval.synthetic.generate import generate as generate
    from graphval.workflows.database import connect as connect
    from graphval.workflows.drawing import draw_audit as draw_audit
    from graphval.workflows.jobs import run_job as run_job
    from graphval.workflows.replay import replay as replay

# Imported on first use, so that `graphval --help` loads no numerical library.
_HOMES = {
    "DatabaseError": "base.errors",
    "GraphvalError": "base.errors",
    "Inference": "classifiers.protocol",
    "InputError": "base.errors",
    "Network": "network.snapshot",
    "Task": "network.task",
    "View": "network.snapshot",
    "check_classifier": "classifiers.checks",
    "classify": "predict.classify",
    "validate": "predict.validate",
    "compare": "evaluation.compare",
    "connect": "workflows.database",
    "draw_audit": "workflows.drawing",
    "run_job": "workflows.jobs",
    "replay": "workflows.replay",
    "evaluate": "evaluation.evaluate",
    "generate": "synthetic.generate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphval' has no attribute {name!r}")
    return getattr(import_module(f"graphval.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
