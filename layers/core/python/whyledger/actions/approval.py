"""Approving a version. No agent may import this, so only a person's request approves."""

from uuid import UUID

from whyledger.actions.reviews import Remarks, record_verdict
from whyledger.answers.artifact_views import problem_of
from whyledger.artifacts import review_requests, versions
from whyledger.artifacts.approvers import Approvers
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.errors import Forbidden, Invalid
from whyledger.ledger.project_ledger import Actor


def approve(tx: Tx, actor: Actor, artifact_id: UUID, remarks: Remarks) -> ArtifactRow:
    locked = LockedArtifact.by_pm(tx, actor, artifact_id, remarks.version, "reviewer")
    locked.require("approve")
    row, user_id = locked.artifact, actor.access.user_id
    approvers = Approvers.of(tx, row)
    if refusal := approvers.refusal(user_id):
        if approvers.needs_two:
            return row  # a repeat of the first approval
        raise Forbidden(refusal, code="own_version")
    record_verdict(locked, "approve", remarks)
    if problem := problem_of(row, versions.get(tx, row, row.version)):
        raise Invalid(problem, code="ambiguous_stories")
    if not approvers.is_settled_by(user_id):
        locked.note("first_approval")
        return row
    review_requests.close(tx, row)
    locked.move("approve", "approved", approved_version=row.version)
    locked.wake("revision")
    return locked.artifact
