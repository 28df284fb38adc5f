"""The PM's answers to a version, short of approving it, and to the decisions that have changed."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.actions import preferences
from whyledger.artifacts import basis, freshness, review_requests, reviews, threads, versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.freshness import Lag
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import InlineComment
from whyledger.errors import Conflict, Invalid, require_version
from whyledger.ledger.project_ledger import Actor
from whyledger.limits import Message, Text


class LineComment(InlineComment):
    line: int = Field(ge=1)
    comment: Message


class Remarks(DeferredModel):
    """What comes with a verdict."""

    version: int | None = Field(None, description="Needed once there is more than one.")
    feedback: Text | None = None
    inline_comments: list[LineComment] = Field([], max_length=1000)
    thread_ids: list[UUID] | None = Field(
        None, description="The threads that a revision works in. By default, all open ones."
    )


class Refresh(DeferredModel):
    action: Literal["revise", "keep"]
    version: int | None = None
    decision_ids: list[UUID] | None = Field(None, description="`keep` covers only these.")
    versions: dict[UUID, int] | None = Field(
        None, description="For `keep`: the version that was seen of each amended decision."
    )
    changed_in: int | None = Field(
        None, description="For `keep`: the highest `changed_in` seen. A later change gives 409."
    )
    reasoning: Text | None = None


def send_back(
    tx: Tx,
    actor: Actor,
    artifact_id: UUID,
    action: Literal["request_revision", "reject"],
    remarks: Remarks,
) -> ArtifactRow:
    locked = LockedArtifact.by_pm(tx, actor, artifact_id, remarks.version, "reviewer")
    record_verdict(locked, action, remarks)
    locked.move(action, "rejected" if action == "reject" else "changes asked")
    if action == "reject":
        review_requests.close(tx, locked.artifact)
    locked.wake("revision")
    return locked.artifact


def record_verdict(locked: LockedArtifact, action: reviews.Action, remarks: Remarks) -> None:
    tx, row, feedback = locked.tx, locked.artifact, (remarks.feedback or "").strip() or None
    locked.require(action)
    row.require_seen(remarks.version)
    thread_ids = _threads(tx, row, remarks.thread_ids) if action == "request_revision" else []
    if action == "request_revision" and not (feedback or remarks.inline_comments or thread_ids):
        raise Invalid("Say what to change: a revision needs feedback or inline comments.")
    if remarks.inline_comments:
        current = versions.current(tx, row)
        last_line = max(each.line for each in remarks.inline_comments)
        threads.require_line(current.content if current else "", last_line)
    reviews.insert(
        tx,
        row,
        action,
        feedback,
        remarks.inline_comments,
        thread_ids,
        from_chat=locked.change.actor.turn_id is not None,
    )
    said = [feedback] if feedback else []
    said += [f"Line {each.line}: {each.comment}" for each in remarks.inline_comments]
    preferences.log_verdict(tx, row, action, said)
    if said:
        summary = f"Feedback on {row.title}, version {row.version}"
        locked.log("feedback", "user_clarification", summary, reasoning="\n".join(said))


def _threads(tx: Tx, row: ArtifactRow, named: list[UUID] | None) -> list[UUID]:
    every = threads.of(tx, row)
    if named is None:
        return [each.thread_id for each in every if not each.resolved_by]
    if set(named) - {each.thread_id for each in every}:
        raise Invalid("thread_ids: one of these is not a thread of this document.")
    return named


def tick_feedback(
    tx: Tx, actor: Actor, artifact_id: UUID, review_id: int, done: bool
) -> ArtifactRow:
    row = LockedArtifact.by_pm(tx, actor, artifact_id).artifact
    reviews.set_done(tx, row, [review_id], done)
    return row


def refresh(tx: Tx, actor: Actor, artifact_id: UUID, answer: Refresh) -> ArtifactRow:
    """Revise an artifact for the decisions that have changed, or confirm that it still holds."""
    locked = LockedArtifact.by_pm(tx, actor, artifact_id, answer.version)
    locked.require("request_revision")
    behind = freshness.behind(tx, [locked.artifact])[artifact_id]
    if answer.action == "keep" and answer.decision_ids:
        _keep(locked, behind, answer.decision_ids, answer)
    elif not (behind.is_behind or _is_marked(locked)):
        raise Conflict("This document is up to date with the decisions.", code="not_stale")
    elif answer.action == "keep":
        raise Invalid("decision_ids: name the changed decisions that you have looked at.")
    else:
        reviews.insert(tx, locked.artifact, "request_revision")
        locked.move("request_revision", "to be revised for the changed decisions")
        locked.wake("revision")
    return locked.artifact


def _keep(locked: LockedArtifact, behind: Lag, ids: Sequence[UUID], answer: Refresh) -> None:
    tx, row, seen = locked.tx, locked.artifact, answer.versions or {}
    if len(basis.states(tx, row.access, ids)) < len(set(ids)):
        raise Invalid("decision_ids: one of these is not a decision of this project.")
    for each in behind.stale:
        if each.decision_id not in ids:
            continue
        if answer.changed_in is not None and each.changed_in > answer.changed_in:
            raise Conflict(
                f"{each.ref} has changed since you looked at it; look again.", code="wrong_version"
            )
        if each.status == "active":
            require_version(each.ref, seen.get(each.decision_id), each.version)
    if kept := [each for each in behind.every if each.decision_id in ids]:
        basis.acknowledge(tx, row, ids)
        what = f"still holds after {', '.join(each.ref for each in kept)}"
        locked.update(what, reasoning=answer.reasoning)


def _is_marked(locked: LockedArtifact) -> bool:
    """A refresh also takes away the marks of changes that have been taken back."""
    from whyledger.documents import marks

    current = versions.current(locked.tx, locked.artifact)
    return current is not None and bool(marks.unfinished(current.content))
