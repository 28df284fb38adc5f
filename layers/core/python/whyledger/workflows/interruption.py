"""Stopping the work that is under way for someone who may no longer do it."""

from collections.abc import Collection

from whyledger.artifacts import store
from whyledger.artifacts.changes import LockedArtifact
from whyledger.db import jobs
from whyledger.db.database import Tx
from whyledger.ledger import runs, stopped_turns
from whyledger.ledger.project_ledger import Actor
from whyledger.projects.access import Access, granted
from whyledger.publishing import target_checks
from whyledger.publishing.problems import PublishProblem
from whyledger.workflows import publish, revision

_CAUSE = "Whoever started this may no longer do it in this project."


def stop_for(tx: Tx, access: Access, member_id: str) -> None:
    """Call with the project locked, after a removal or a change of role that `access` made."""
    held = granted(tx, member_id, access.project_id)
    if any(each.allows("editor") for each in held):
        return
    jobs.drop(tx, member_id, access.project_id)
    machines: Collection[runs.Machine] = ("revision", "publish")
    if not held:
        machines = (*machines, "promotion")
        stopped_turns.stop(tx, access, member_id)
    stopped = runs.stop(tx, access, member_id, machines)
    for artifact in store.by_ids(tx, access, stopped):
        # Leaving needs no role, and neither does what follows from it.
        actor = Actor(access, source="orchestrator")
        _bring_to_rest(
            LockedArtifact.by_pm(tx, actor, artifact.artifact_id, role="viewer"), member_id
        )


def _bring_to_rest(locked: LockedArtifact, member_id: str) -> None:
    check = target_checks.get(locked.tx, locked.artifact)
    if check and not check.done:
        check.done, check.problem = True, PublishProblem(code="interrupted", detail=_CAUSE)
        target_checks.save(locked.tx, locked.artifact, check)
    revision.fail(locked, _CAUSE, member_id)
    publish.fail(locked)
