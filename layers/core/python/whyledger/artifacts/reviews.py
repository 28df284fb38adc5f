"""The verdicts on each version."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import threads
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import InlineComment
from whyledger.errors import NotFound
from whyledger.memory.intake import documents
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql

Action = Literal["approve", "request_revision", "publish", "reject"]


class Review(DeferredModel):
    review_id: int
    action: Action
    version_reviewed: int
    feedback: str | None
    inline_comments: list[InlineComment]
    done: bool = Field(description="False while its remarks have yet to be worked in.")
    thread_ids: list[UUID] = Field([], description="The threads that went to the writer with it.")
    acted_by: str
    acted_by_name: str = ""
    created_at: datetime


def insert(
    tx: Tx,
    artifact: ArtifactRow,
    action: Action,
    feedback: str | None = None,
    inline_comments: Sequence[InlineComment] = (),
    thread_ids: Sequence[UUID] = (),
    *,
    from_chat: bool = False,
) -> None:
    is_to_do = action == "request_revision" and bool(feedback or inline_comments)
    tx.run(
        """INSERT INTO artifact_reviews (
               artifact_id, action, version_reviewed, feedback, inline_comments, acted_by, done,
               thread_ids)
           VALUES (%s, %s, %s, %s, %s, %s, %s, %s)""",
        (artifact.artifact_id, action, artifact.version, feedback, jsonb(inline_comments),
         artifact.access.user_id, not is_to_do, list(thread_ids)),
    )  # fmt: skip
    if from_chat:  # the orchestrator worded it, and has read the PM's message for decisions
        return
    words = "\n".join([feedback or "", *(each.comment for each in inline_comments)])
    documents.add_remark(tx, artifact.access, artifact.artifact_id, "review", words)


def set_done(tx: Tx, artifact: ArtifactRow, review_ids: Sequence[int], done: bool) -> None:
    sql = """UPDATE artifact_reviews SET done = %s WHERE artifact_id = %s
             AND review_id = ANY(%s::numeric[]) AND action = 'request_revision'"""
    if tx.run(sql, (done, artifact.artifact_id, list(review_ids))) < len(review_ids):
        raise NotFound("This document has no such request for changes.")


def of(tx: Tx, artifact: ArtifactRow) -> list[Review]:
    sql = f"""SELECT *, {name_sql("r.acted_by")} AS acted_by_name FROM artifact_reviews r
              WHERE artifact_id = %s ORDER BY review_id"""
    return tx.all(Review, sql, (artifact.artifact_id,))


def to_do_counts(tx: Tx, access: Access) -> dict[UUID, int]:
    """By artifact, the requests for changes that have yet to be worked in."""
    sql = """SELECT artifact_id, count(*) FROM artifact_reviews JOIN artifacts USING (artifact_id)
             WHERE project_id = %s AND NOT done GROUP BY artifact_id"""
    return {row["artifact_id"]: row["count"] for row in tx.rows(sql, (access.project_id,))}


def approved_by(tx: Tx, artifact: ArtifactRow) -> list[str]:
    """Who has approved the current version since it was last sent back."""
    return list(dict.fromkeys(each.acted_by for each in _latest(tx, artifact, "approve")))


def unanswered(tx: Tx, artifact: ArtifactRow) -> list[Review]:
    """Requests against the current version: more than one if an attempt to revise it failed.

    They are as the writer gets them: the last has its threads among its remarks.
    """
    requests = _latest(tx, artifact, "request_revision")
    earlier = [x for x in requests[:-1] if not (x.done and (x.feedback or x.inline_comments))]
    return [*earlier, *(_with_threads(tx, artifact, each) for each in requests[-1:])]


def _latest(tx: Tx, artifact: ArtifactRow, action: Action) -> list[Review]:
    """The verdicts of this kind on the current version, since the last of another kind."""
    found: list[Review] = []
    for review in of(tx, artifact):
        if review.version_reviewed == artifact.version and review.action != "publish":
            found = [*found, review] if review.action == action else []
    return found


def _with_threads(tx: Tx, artifact: ArtifactRow, review: Review) -> Review:
    feedback, placed = [review.feedback], [*review.inline_comments]
    for thread in threads.of(tx, artifact) if review.thread_ids else []:
        said = [each for each in thread.comments if each.created_at < review.created_at]
        if thread.thread_id in review.thread_ids and said:
            text = "\n".join(f"{each.written_by_name}: {each.text}" for each in said)
            if thread.line:
                placed.append(InlineComment(line=thread.line, comment=text))
            elif thread.line_gone:
                feedback.append(f"On “{thread.quote}”, which is no longer in the text:\n{text}")
            else:
                feedback.append(text)
    remarks = {"feedback": "\n\n".join(filter(None, feedback)) or None, "inline_comments": placed}
    return review.model_copy(update=remarks)
