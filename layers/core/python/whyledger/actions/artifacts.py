"""What the PM does to an artifact, short of publishing it."""

from collections.abc import Collection
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.actions import preferences
from whyledger.actions.briefs import writer_of
from whyledger.artifacts import basis, reviews, store, versions
from whyledger.artifacts.changes import Locked, NewText
from whyledger.artifacts.store import ArtifactRow, PublishTarget
from whyledger.db.database import Tx
from whyledger.delegation.briefs import ArtifactType, InlineComment
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import sessions
from whyledger.ledger.entries import Changed, NewEntry
from whyledger.ledger.events import NoticeEvent
from whyledger.limits import Content, Message, Text, Title
from whyledger.projects import projects


class NewArtifact(BaseModel):
    artifact_type: ArtifactType
    title: Title
    publish_target: PublishTarget
    target_config: dict[str, Any] | None = None
    content: Content | None = Field(None, description="With it, this is an import.")
    instructions: Text | None = None


class LineComment(InlineComment):
    line: int = Field(ge=1)
    comment: Message


class Verdict(BaseModel):
    action: Literal["approve", "request_revision", "reject"]
    version: int | None = None
    feedback: Text | None = None
    inline_comments: list[LineComment] = Field([], max_length=1000)


def create(
    tx: Tx, user_id: str, session_id: UUID, new: NewArtifact, *, plan_step: int | None = None
) -> ArtifactRow:
    """Import the given text, or with none have a writer draft it."""
    text = None
    if new.content is not None:
        from whyledger.documents.outline import outline

        parsed = outline(new.artifact_type, new.publish_target, new.title, new.content, None)
        text = NewText(0, new.title, new.content, parsed)
    session = sessions.begin_change(tx, user_id, session_id)
    if session.title == sessions.UNTITLED and not session.turn_count:  # else a message names it
        sessions.set_title(tx, session, new.title)
    row = store.insert(
        tx,
        session,
        **new.model_dump(exclude={"content"}),
        plan_step=plan_step,
        created_by=versions.BY_HAND if text else writer_of(new.artifact_type).child,
    )
    locked = Locked(tx, session, row)
    created = Changed(artifacts=[row.artifact_id])
    locked.log(NewEntry(entry_type="artifact_created", summary=new.title, payload=created))
    if text:
        seen = projects.last_decision(tx, session.project_id)
        locked.add_version("finish_writing", text, "Imported", versions.BY_HAND, seen_decision=seen)
    else:
        locked.announce()
    locked.wake("revision")
    return locked.artifact


def edit(
    tx: Tx, user_id: str, artifact_id: UUID, content: str, version: int, title: str | None = None
) -> ArtifactRow:
    row = store.get(tx, user_id, artifact_id)
    row.require_version(version)
    return _by_hand(tx, row, NewText.of(tx, row, title or row.title, content), "Edited by hand")


def restore(
    tx: Tx, user_id: str, artifact_id: UUID, number: int, version: int | None = None
) -> ArtifactRow:
    row = store.get(tx, user_id, artifact_id)
    row.require_version(version)
    old = versions.get(tx, row, number)
    text = NewText.of(tx, row, old.title, old.content)
    # Old text rests on what it was written under, not on what is in force today.
    rested_on = basis.of_version(tx, artifact_id, number)
    return _by_hand(tx, row, text, f"Restored version {number}", rested_on)


def review(tx: Tx, user_id: str, artifact_id: UUID, verdict: Verdict) -> ArtifactRow:
    locked = Locked.by_pm(tx, user_id, artifact_id, verdict.version)
    locked.require(verdict.action)
    row, feedback = locked.artifact, (verdict.feedback or "").strip() or None
    _check(tx, row, verdict, feedback)
    reviews.insert(tx, row, verdict.action, feedback, verdict.inline_comments)
    remarks = [feedback] if feedback else []
    remarks += [f"Line {each.line}: {each.comment}" for each in verdict.inline_comments]
    preferences.log_verdict(tx, row, verdict.action, remarks)
    if remarks:
        summary = f"Feedback on {row.title}, version {row.version}"
        reasoning = "\n".join(remarks)
        locked.log(NewEntry(entry_type="user_clarification", summary=summary, reasoning=reasoning))
    if verdict.action == "approve":
        locked.move("approve", "approved", approved_version=row.version)
        warn_if_stale(locked, "approved")
    else:
        locked.move(verdict.action, "rejected" if verdict.action == "reject" else "changes asked")
    locked.wake("revision")
    return locked.artifact


def refresh(
    tx: Tx,
    user_id: str,
    artifact_id: UUID,
    action: Literal["revise", "keep"],
    version: int | None = None,
) -> ArtifactRow:
    """Revise an artifact for the decisions that have changed, or confirm that it still holds."""
    locked = Locked.by_pm(tx, user_id, artifact_id, version)
    locked.require("request_revision")
    if not basis.stale(tx, [artifact_id]) and not basis.newer(tx, [artifact_id]):
        raise Conflict("This artifact is up to date with the decisions.", code="not_stale")
    if action == "keep":
        basis.acknowledge(tx, locked.artifact)
        seen = projects.last_decision(tx, locked.session.project_id)
        locked.update("still holds after the changed decisions", seen_decision=seen)
    else:
        reviews.insert(tx, locked.artifact, "request_revision")
        locked.move("request_revision", "to be revised for the changed decisions")
        locked.wake("revision")
    return locked.artifact


def warn_if_stale(locked: Locked, verb: str) -> None:
    row = locked.artifact
    if stale := basis.stale(locked.tx, [row.artifact_id])[row.artifact_id]:
        refs = ", ".join(each.ref for each in stale)
        text = f"You {verb} “{row.title}” though it is stale: it rests on {refs}, since changed."
        locked.tell(NoticeEvent(text=text, artifact_id=row.artifact_id))


def _check(tx: Tx, row: ArtifactRow, verdict: Verdict, feedback: str | None) -> None:
    if verdict.action == "request_revision" and not (feedback or verdict.inline_comments):
        raise Invalid("Say what to change: a revision needs feedback or inline comments.")
    current = versions.current(tx, row)
    last_line = len(versions.lines_of(current.content)) if current else 0
    for each in verdict.inline_comments:
        if each.line > last_line:
            raise Invalid(f"A comment is on line {each.line}, but the text has {last_line} lines.")
    problem = current.outline.get("problem") if current else None
    if problem and verdict.action == "approve":
        raise Invalid(problem, code="ambiguous_stories")


def _by_hand(
    tx: Tx, row: ArtifactRow, text: NewText, summary: str, rested_on: Collection[UUID] | None = None
) -> ArtifactRow:
    locked = Locked.by_pm(tx, row.user_id, row.artifact_id)
    was_in_review = locked.artifact.status == "review"
    seen = projects.last_decision(tx, row.project_id)
    locked.add_version(
        "edit", text, summary, versions.BY_HAND, seen_decision=seen, uncited_basis=rested_on
    )
    if not was_in_review:
        locked.wake("revision")
    return locked.artifact
