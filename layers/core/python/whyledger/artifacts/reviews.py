"""The PM's verdicts on each version."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import InlineComment
from whyledger.errors import NotFound
from whyledger.memory.intake import documents
from whyledger.projects.access import Access

Action = Literal["approve", "request_revision", "publish", "reject"]


class Review(DeferredModel):
    review_id: int
    action: Action
    version_reviewed: int
    feedback: str | None
    inline_comments: list[InlineComment]
    done: bool = Field(description="False while its remarks have yet to be worked in.")
    acted_by: str
    created_at: datetime


def insert(
    tx: Tx,
    artifact: ArtifactRow,
    action: Action,
    feedback: str | None = None,
    inline_comments: Sequence[InlineComment] = (),
) -> None:
    is_to_do = action == "request_revision" and bool(feedback or inline_comments)
    tx.run(
        """INSERT INTO artifact_reviews (
               artifact_id, action, version_reviewed, feedback, inline_comments, acted_by, done)
           VALUES (%s, %s, %s, %s, %s, %s, %s)""",
        (artifact.artifact_id, action, artifact.version, feedback, jsonb(inline_comments),
         artifact.access.user_id, not is_to_do),
    )  # fmt: skip
    words = "\n".join([feedback or "", *(each.comment for each in inline_comments)])
    documents.add_remark(tx, artifact.access, artifact.artifact_id, "review", words)


def set_done(tx: Tx, artifact: ArtifactRow, review_ids: Sequence[int], done: bool) -> None:
    sql = """UPDATE artifact_reviews SET done = %s WHERE artifact_id = %s
             AND review_id = ANY(%s::numeric[]) AND action = 'request_revision'"""
    if tx.run(sql, (done, artifact.artifact_id, list(review_ids))) < len(review_ids):
        raise NotFound("This artifact has no such request for changes.")


def of(tx: Tx, artifact: ArtifactRow) -> list[Review]:
    sql = "SELECT * FROM artifact_reviews WHERE artifact_id = %s ORDER BY review_id"
    return tx.all(Review, sql, (artifact.artifact_id,))


def to_do_counts(tx: Tx, access: Access) -> dict[UUID, int]:
    """By artifact, the requests for changes that have yet to be worked in."""
    sql = """SELECT artifact_id, count(*) FROM artifact_reviews JOIN artifacts USING (artifact_id)
             WHERE project_id = %s AND NOT done GROUP BY artifact_id"""
    return {row["artifact_id"]: row["count"] for row in tx.rows(sql, (access.project_id,))}


def unanswered(tx: Tx, artifact: ArtifactRow) -> list[Review]:
    """Requests against the current version: more than one if an attempt to revise it failed."""
    requests: list[Review] = []
    for review in of(tx, artifact):
        if review.version_reviewed == artifact.version:
            requests = [*requests, review] if review.action == "request_revision" else []
    return requests
