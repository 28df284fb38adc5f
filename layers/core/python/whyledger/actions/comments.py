"""Commenting on an artifact. A comment changes neither its text nor its status."""

from uuid import UUID

from pydantic import Field

from whyledger.artifacts import threads
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.threads import Thread
from whyledger.db import idempotency
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Forbidden, NotFound
from whyledger.ledger.project_ledger import Actor
from whyledger.limits import Message


class NewComment(DeferredModel):
    text: Message


class NewThread(NewComment):
    line: int | None = Field(None, ge=1, description="Without one, it is on the whole text.")
    version: int | None = Field(
        None, description="The one that `line` counts in. Needed once there is more than one."
    )


def start(tx: Tx, actor: Actor, artifact_id: UUID, new: NewThread) -> Thread:
    locked = _locked(tx, actor, artifact_id)
    row = locked.artifact
    if not row.version:
        raise Conflict("This document has no text to comment on yet.")
    if new.line and new.version is None:
        row.require_seen(None)
    version = row.version if new.version is None else new.version
    thread = threads.start(tx, row, version, new.line, new.text)
    locked.note("commented")
    return thread


def reply(tx: Tx, actor: Actor, artifact_id: UUID, thread_id: UUID, new: NewComment) -> Thread:
    """It reopens a resolved thread, where nobody would look for it."""
    locked = _locked(tx, actor, artifact_id)
    threads.set_resolved(tx, locked.artifact, thread_id, False)
    locked.note("commented")
    return threads.reply(tx, locked.artifact, thread_id, new.text)


def set_resolved(
    tx: Tx, actor: Actor, artifact_id: UUID, thread_id: UUID, resolved: bool
) -> Thread:
    return threads.set_resolved(tx, _locked(tx, actor, artifact_id).artifact, thread_id, resolved)


def delete(tx: Tx, actor: Actor, artifact_id: UUID, comment_id: UUID) -> None:
    """One's own, or as an owner anyone's."""
    access, row = actor.access, _locked(tx, actor, artifact_id).artifact
    for thread in threads.of(tx, row):
        for comment in (each for each in thread.comments if each.comment_id == comment_id):
            if comment.written_by != access.user_id and access.role != "owner":
                raise Forbidden(f"Only {comment.written_by_name} or an owner can delete this.")
            threads.delete_comment(tx, thread, comment)
            for user_id in {each.written_by for each in thread.comments}:
                idempotency.drop_answers(tx, user_id)
            return
    raise NotFound("This document has no such comment.")


def _locked(tx: Tx, actor: Actor, artifact_id: UUID) -> LockedArtifact:
    return LockedArtifact.by_pm(tx, actor, artifact_id, role="reviewer")
