from .audits.audit import Audit as Audit
from .base.errors import DatabaseError as DatabaseError, GraphvalError as GraphvalError, InputError as InputError
from .classifiers.checks import check_classifier as check_classifier
from .classifiers.protocol import Inference as Inference
from .evaluation.compare import compare as compare
from .evaluation.comparison import Comparison as Comparison
from .evaluation.evaluate import evaluate as evaluate
from .evaluation.result import Evaluation as Evaluation
from .network.snapshot import Network as Network, View as View
from .network.task import Task as Task
from .predict.choosing.batch import next_to_label as next_to_label
from .predict.classify import classify as classify
from .predict.doubting.ranking import doubts as doubts
from .predict.explanation import Explanation as Explanation
from .predict.results import Classification as Classification, Validation as Validation
from .predict.validate import validate as validate
from .synthetic.generate import generate as generate
from .workflows.database import Database as Database, connect as connect
from .workflows.drawing import draw_audit as draw_audit
from .workflows.explaining import explain as explain
from .workflows.jobs import JobResult as JobResult, run_job as run_job
from .workflows.models import Model as Model, fit as fit, load_model as load_model
from .workflows.replay import Replay as Replay, replay as replay
from .workflows.starting import start_audit as start_audit

__version__: str
