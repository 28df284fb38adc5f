"""The latest attempt to publish each artifact, and each project's last target."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from whyledger.db.database import Tx, jsonb
from whyledger.publishing.checks import Setup
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.targets import Target


class Attempt(BaseModel):
    artifact_id: UUID
    site: str
    destination: str
    setup: Setup | None = None
    tries: int = 0
    problem: PublishProblem | None = None
    notes: list[str] = []
    comments_asked_at: datetime | None = None


class PublishedPrd(BaseModel):
    title: str
    url: str


_LATEST = "SELECT * FROM publish_attempts WHERE artifact_id = %s"


def get(tx: Tx, artifact_id: UUID) -> Attempt | None:
    return tx.first(Attempt, _LATEST, (artifact_id,))


def started(tx: Tx, artifact_id: UUID) -> Attempt:
    """The attempt of an artifact that has been sent to publish."""
    return tx.one(Attempt, _LATEST, (artifact_id,))


def save(tx: Tx, attempt: Attempt) -> None:
    tx.run(
        """INSERT INTO publish_attempts
           SELECT * FROM jsonb_populate_record(NULL::publish_attempts, %s)
           ON CONFLICT (artifact_id) DO UPDATE SET
               site = excluded.site, destination = excluded.destination, setup = excluded.setup,
               tries = excluded.tries, problem = excluded.problem, notes = excluded.notes,
               comments_asked_at = excluded.comments_asked_at""",
        (jsonb(attempt),),
    )


def last_target(tx: Tx, project_id: UUID, site: str, product: str) -> dict[str, Any] | None:
    config: dict[str, Any] | None = tx.value(
        """SELECT target_config FROM publish_targets
           WHERE project_id = %s AND site = %s AND publish_target = %s""",
        (project_id, site, product),
    )
    return config


def remember_target(tx: Tx, project_id: UUID, site: str, product: str, target: Target) -> None:
    tx.run(
        """INSERT INTO publish_targets VALUES (%s, %s, %s, %s)
           ON CONFLICT (project_id, site, publish_target)
           DO UPDATE SET target_config = excluded.target_config""",
        (project_id, site, product, jsonb(target.reusable())),
    )


def prd_for(tx: Tx, artifact_id: UUID, site: str) -> PublishedPrd | None:
    """The project's PRD on this site that an artifact's issues link to.

    Of several: the one they link to already, else the one from the same session, else the latest
    that is older than the artifact.
    """
    return tx.first(
        PublishedPrd,
        """SELECT page.title, page.external_url AS url
           FROM artifacts own
           JOIN artifacts prd USING (project_id)
           JOIN publications page ON page.artifact_id = prd.artifact_id
           WHERE own.artifact_id = %(id)s AND own.publish_target = 'jira'
             AND prd.artifact_type = 'prd' AND page.kind = 'page' AND page.current
             AND page.external_url IS NOT NULL AND starts_with(page.destination, %(site)s || ' ')
           ORDER BY EXISTS (SELECT FROM publications
                            WHERE artifact_id = %(id)s AND linked_to = page.external_url) DESC,
                    prd.session_id = own.session_id DESC, prd.created_at < own.created_at DESC,
                    prd.created_at DESC
           LIMIT 1""",
        {"id": artifact_id, "site": site},
    )
