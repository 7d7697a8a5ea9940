"""`start_audit`: begin a standing audit of a run's predictions, and of those of every later run."""

from pathlib import Path

from graphval.audits.frozen import Frozen
from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.options import Starting
from graphval.audits.standing.start import start_from
from graphval.base.options import with_options
from graphval.predict.results import Classification
from graphval.workflows.drawing import freeze


def start_audit_with(run: Classification | Frozen | str | Path, starting: Starting) -> StandingAudit:
    """`run` is a result, or the id of a saved run. About `size` nodes go on the first sheet.

    Pass the audit to `validate` on later nights, and always go on from that result's `audit`: running again from an
    older object, after changing the model, voids the bound. The coins come from fresh entropy; `seed` is for tests.
    """
    return start_from(freeze(run), starting)


start_audit = with_options(Starting, start_audit_with)
