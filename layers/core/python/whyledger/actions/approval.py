"""Approving a version. No agent may import this, so only a person's request approves."""

from uuid import UUID

from whyledger.actions.reviews import Remarks, record_verdict
from whyledger.answers.artifact_views import problem_of
from whyledger.artifacts import versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.errors import Invalid
from whyledger.ledger.project_ledger import Actor


def approve(tx: Tx, actor: Actor, artifact_id: UUID, remarks: Remarks) -> ArtifactRow:
    locked = LockedArtifact.by_pm(tx, actor, artifact_id, remarks.version, "reviewer")
    record_verdict(locked, "approve", remarks)
    row = locked.artifact
    if problem := problem_of(row, versions.get(tx, row, row.version)):
        raise Invalid(problem, code="ambiguous_stories")
    locked.move("approve", "approved", approved_version=row.version)
    locked.wake("revision")
    return locked.artifact
