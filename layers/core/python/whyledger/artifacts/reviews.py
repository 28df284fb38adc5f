"""The PM's verdicts on each version."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.delegation.briefs import InlineComment

Action = Literal["approve", "request_revision", "publish", "reject"]


class Review(BaseModel):
    action: Action
    version_reviewed: int
    feedback: str | None
    inline_comments: list[InlineComment]
    acted_by: str
    created_at: datetime


def insert(
    tx: Tx,
    artifact: ArtifactRow,
    action: Action,
    feedback: str | None = None,
    inline_comments: Sequence[InlineComment] = (),
) -> None:
    tx.run(
        """INSERT INTO artifact_reviews (
               artifact_id, action, version_reviewed, feedback, inline_comments, acted_by)
           VALUES (%s, %s, %s, %s, %s, %s)""",
        (artifact.artifact_id, action, artifact.version, feedback, jsonb(inline_comments),
         artifact.access.user_id),
    )  # fmt: skip


def of(tx: Tx, artifact: ArtifactRow) -> list[Review]:
    sql = "SELECT * FROM artifact_reviews WHERE artifact_id = %s ORDER BY review_id"
    return tx.all(Review, sql, (artifact.artifact_id,))


def unanswered(tx: Tx, artifact: ArtifactRow) -> list[Review]:
    """Requests against the current version: more than one if an attempt to revise it failed."""
    requests: list[Review] = []
    for review in of(tx, artifact):
        if review.version_reviewed == artifact.version:
            requests = [*requests, review] if review.action == "request_revision" else []
    return requests
