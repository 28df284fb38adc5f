"""What the PM does to an artifact, short of approving or publishing it."""

from collections.abc import Collection
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.actions import preferences
from whyledger.artifacts import basis, reviews, store, versions
from whyledger.artifacts.changes import LockedArtifact, NewText
from whyledger.artifacts.kinds import KINDS, PublishTarget
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.delegation.briefs import ArtifactType, InlineComment
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import sessions
from whyledger.ledger.events import NoticeEvent
from whyledger.ledger.project_ledger import Actor, Change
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


class Remarks(BaseModel):
    """What comes with a verdict."""

    version: int | None = None
    feedback: Text | None = None
    inline_comments: list[LineComment] = Field([], max_length=1000)


def create(tx: Tx, actor: Actor, new: NewArtifact, *, plan_step: int | None = None) -> ArtifactRow:
    """Import the given text, or with none have a writer draft it."""
    text = None
    if new.content is not None:
        from whyledger.documents.outline import outline

        parsed = outline(new.artifact_type, new.publish_target, new.title, new.content, None)
        text = NewText(0, new.title, new.content, parsed)
    change = Change.begin(tx, actor)
    if actor.session_id:
        session = sessions.get(tx, actor.access.user_id, actor.session_id)
        if session.title == sessions.UNTITLED and not session.turn_count:  # else a message names it
            sessions.set_title(tx, session, new.title)
    row = store.insert(
        change,
        **new.model_dump(include=set(NewArtifact.model_fields) - {"content"}),
        plan_step=plan_step,
        created_by=versions.BY_HAND if text else KINDS[new.artifact_type].writer.child,
    )
    locked = LockedArtifact(change, row)
    locked.log("created", "artifact_created", new.title)
    if text:
        seen = projects.last_number(tx, actor.access, "decision_num")
        locked.add_version("finish_writing", text, "Imported", versions.BY_HAND, seen_decision=seen)
    else:
        locked.announce()
    locked.wake("revision")
    return locked.artifact


def edit(
    tx: Tx, actor: Actor, artifact_id: UUID, content: str, version: int, title: str | None = None
) -> ArtifactRow:
    row = store.get(tx, actor.access, artifact_id)
    row.require_version(version)
    return _by_hand(
        tx, actor, row, NewText.of(tx, row, title or row.title, content), "Edited by hand"
    )


def restore(
    tx: Tx, actor: Actor, artifact_id: UUID, number: int, version: int | None = None
) -> ArtifactRow:
    row = store.get(tx, actor.access, artifact_id)
    row.require_version(version)
    old = versions.get(tx, row, number)
    text = NewText.of(tx, row, old.title, old.content)
    # Old text rests on what it was written under, not on what is in force today.
    rested_on = basis.of_version(tx, row, number)
    return _by_hand(tx, actor, row, text, f"Restored version {number}", rested_on)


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
    locked.wake("revision")
    return locked.artifact


def record_verdict(locked: LockedArtifact, action: reviews.Action, remarks: Remarks) -> None:
    locked.require(action)
    tx, row, feedback = locked.tx, locked.artifact, (remarks.feedback or "").strip() or None
    if action == "request_revision" and not (feedback or remarks.inline_comments):
        raise Invalid("Say what to change: a revision needs feedback or inline comments.")
    current = versions.current(tx, row)
    last_line = len(versions.lines_of(current.content)) if current else 0
    for each in remarks.inline_comments:
        if each.line > last_line:
            raise Invalid(f"A comment is on line {each.line}, but the text has {last_line} lines.")
    reviews.insert(tx, row, action, feedback, remarks.inline_comments)
    said = [feedback] if feedback else []
    said += [f"Line {each.line}: {each.comment}" for each in remarks.inline_comments]
    preferences.log_verdict(tx, row, action, said)
    if said:
        summary = f"Feedback on {row.title}, version {row.version}"
        locked.log("feedback", "user_clarification", summary, reasoning="\n".join(said))


def refresh(
    tx: Tx,
    actor: Actor,
    artifact_id: UUID,
    action: Literal["revise", "keep"],
    version: int | None = None,
) -> ArtifactRow:
    """Revise an artifact for the decisions that have changed, or confirm that it still holds."""
    locked = LockedArtifact.by_pm(tx, actor, artifact_id, version)
    locked.require("request_revision")
    if not basis.stale(tx, [locked.artifact]) and not basis.newer(tx, [locked.artifact]):
        raise Conflict("This artifact is up to date with the decisions.", code="not_stale")
    if action == "keep":
        basis.acknowledge(tx, locked.artifact)
        seen = projects.last_number(tx, actor.access, "decision_num")
        locked.update("still holds after the changed decisions", seen_decision=seen)
    else:
        reviews.insert(tx, locked.artifact, "request_revision")
        locked.move("request_revision", "to be revised for the changed decisions")
        locked.wake("revision")
    return locked.artifact


def warn_if_stale(locked: LockedArtifact, verb: str) -> None:
    row = locked.artifact
    if stale := basis.stale(locked.tx, [row])[row.artifact_id]:
        refs = ", ".join(each.ref for each in stale)
        text = f"You {verb} “{row.title}” though it is stale: it rests on {refs}, since changed."
        locked.tell(NoticeEvent(text=text, artifact_id=row.artifact_id))


def _by_hand(
    tx: Tx,
    actor: Actor,
    row: ArtifactRow,
    text: NewText,
    summary: str,
    rested_on: Collection[UUID] | None = None,
) -> ArtifactRow:
    locked = LockedArtifact.by_pm(tx, actor, row.artifact_id)
    was_in_review = locked.artifact.status == "review"
    seen = projects.last_number(tx, actor.access, "decision_num")
    locked.add_version(
        "edit", text, summary, versions.BY_HAND, seen_decision=seen, uncited_basis=rested_on
    )
    if not was_in_review:
        locked.wake("revision")
    return locked.artifact
