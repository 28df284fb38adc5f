"""Who is asked to review an artifact. A request lasts until a version is approved or rejected."""

from collections import defaultdict
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql
from whyledger.projects.review_rules import reviewers_sql


class ReviewRequest(DeferredModel):
    artifact_id: UUID
    reviewer: str
    reviewer_name: str
    version: int = Field(description="The one that was current when they were asked.")
    note: str | None
    asked_by: str
    asked_by_name: str
    asked_at: datetime
    state: Literal["waiting", "approve", "request_revision", "reject", "lapsed", "closed"] = Field(
        description="Their verdict on the current version, if they gave one. `lapsed`: they have "
        "left, or are now a viewer. `closed`: another's verdict settled it."
    )


_SELECT = f"""
    SELECT r.*, {name_sql("r.reviewer")} AS reviewer_name,
        {name_sql("r.asked_by")} AS asked_by_name,
        coalesce(
            (SELECT action FROM artifact_reviews v
             WHERE (v.artifact_id, v.acted_by) = (r.artifact_id, r.reviewer) AND action <> 'publish'
               AND review_id > after_review AND version_reviewed = a.version
               AND (action <> 'request_revision' OR a.status <> 'review')
             ORDER BY review_id DESC LIMIT 1),
            CASE WHEN closed THEN 'closed'
                 WHEN reviewer IN {reviewers_sql("a.project_id")} THEN 'waiting'
                 ELSE 'lapsed' END) AS state
    FROM review_requests r JOIN artifacts a USING (artifact_id)
    WHERE (NOT closed OR a.status <> 'review')"""


def ask(tx: Tx, artifact: ArtifactRow, reviewer: str, note: str | None) -> bool:
    """False if the same request stands already."""
    return bool(
        tx.run(
            """INSERT INTO review_requests AS r (
                   artifact_id, reviewer, version, note, asked_by, after_review)
               SELECT %(artifact)s, %(reviewer)s, %(version)s, %(note)s, %(user)s,
                   coalesce(max(review_id), 0)
               FROM artifact_reviews WHERE artifact_id = %(artifact)s
               ON CONFLICT (artifact_id, reviewer) DO UPDATE SET
                   version = excluded.version, note = excluded.note, asked_by = excluded.asked_by,
                   asked_at = excluded.asked_at, after_review = excluded.after_review,
                   closed = false
               WHERE r.closed OR r.version <> excluded.version
                   OR r.note IS DISTINCT FROM excluded.note""",
            {
                "artifact": artifact.artifact_id,
                "reviewer": reviewer,
                "version": artifact.version,
                "note": note,
                "user": artifact.access.user_id,
            },
        )
    )


def withdraw(tx: Tx, artifact: ArtifactRow, reviewer: str) -> None:
    sql = "DELETE FROM review_requests WHERE artifact_id = %s AND reviewer = %s"
    tx.run(sql, (artifact.artifact_id, reviewer))


def close(tx: Tx, artifact: ArtifactRow) -> None:
    """They stay on show beside the verdict, in place of those of an earlier one."""
    tx.run("DELETE FROM review_requests WHERE artifact_id = %s AND closed", (artifact.artifact_id,))
    sql = "UPDATE review_requests SET closed = true WHERE artifact_id = %s"
    tx.run(sql, (artifact.artifact_id,))


def of(tx: Tx, artifact: ArtifactRow) -> list[ReviewRequest]:
    sql = f"{_SELECT} AND artifact_id = %s ORDER BY asked_at"
    return tx.all(ReviewRequest, sql, (artifact.artifact_id,))


def open_in(tx: Tx, access: Access) -> defaultdict[UUID, list[ReviewRequest]]:
    """By artifact."""
    found = defaultdict(list)
    sql = f"{_SELECT} AND project_id = %s AND NOT closed ORDER BY asked_at"
    for request in tx.all(ReviewRequest, sql, (access.project_id,)):
        found[request.artifact_id].append(request)
    return found
