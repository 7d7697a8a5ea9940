"""A file per audit, with the frozen predictions, the sample and the answers."""

from pathlib import Path

from graphval.audits.fixed import Audit
from graphval.base.errors import InputError
from graphval.base.ids import is_id
from graphval.base.paths import home
from graphval.saved import archive, documents


def save(audit: Audit) -> None:
    archive.write(_path(audit.audit_id), documents.from_audit(audit))


def load(audit_id: str) -> Audit:
    if not is_id(audit_id) or not _path(audit_id).exists():
        raise InputError(
            f"The frozen predictions of audit {audit_id} are not in {home() / 'audits'}. Set GRAPHVAL_HOME as it was "
            "when the audit was drawn, or copy the audit's file here."
        )
    return documents.to_audit(archive.read(_path(audit_id)))


def delete(audit_id: str) -> None:
    if is_id(audit_id):
        _path(audit_id).unlink(missing_ok=True)


def _path(audit_id: str) -> Path:
    return home() / "audits" / f"{audit_id}.npz"
