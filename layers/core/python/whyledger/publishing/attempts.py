"""The latest attempt to publish each artifact, and each project's last target."""

from datetime import datetime
from typing import Any
from uuid import UUID

from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.publishing.checks import Setup
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.targets import Target


class Attempt(DeferredModel):
    artifact_id: UUID
    site: str
    destination: str
    setup: Setup | None = None
    tries: int = 0
    linked: int = 0
    problem: PublishProblem | None = None
    notes: list[str] = []
    comments_asked_at: datetime | None = None


class PublishedPrd(DeferredModel):
    title: str
    url: str


_LATEST = "SELECT * FROM publish_attempts WHERE artifact_id = %s"


def get(tx: Tx, artifact: ArtifactRow) -> Attempt | None:
    return tx.first(Attempt, _LATEST, (artifact.artifact_id,))


def started(tx: Tx, artifact: ArtifactRow) -> Attempt:
    """The attempt of an artifact that has been sent to publish."""
    return tx.one(Attempt, _LATEST, (artifact.artifact_id,))


def save(tx: Tx, attempt: Attempt) -> None:
    tx.run(
        """INSERT INTO publish_attempts
           SELECT * FROM jsonb_populate_record(NULL::publish_attempts, %s)
           ON CONFLICT (artifact_id) DO UPDATE SET
               site = excluded.site, destination = excluded.destination, setup = excluded.setup,
               tries = excluded.tries, problem = excluded.problem, notes = excluded.notes,
               comments_asked_at = excluded.comments_asked_at, linked = excluded.linked""",
        (jsonb(attempt),),
    )


def last_target(tx: Tx, access: Access, site: str, product: str) -> dict[str, Any] | None:
    config: dict[str, Any] | None = tx.value(
        """SELECT target_config FROM publish_targets
           WHERE project_id = %s AND site = %s AND publish_target = %s""",
        (access.project_id, site, product),
    )
    return config


def remember_target(tx: Tx, access: Access, site: str, product: str, target: Target) -> None:
    tx.run(
        """INSERT INTO publish_targets VALUES (%s, %s, %s, %s)
           ON CONFLICT (project_id, site, publish_target)
           DO UPDATE SET target_config = excluded.target_config""",
        (access.project_id, site, product, jsonb(target.reusable())),
    )


def prd_for(tx: Tx, artifact: ArtifactRow, site: str) -> PublishedPrd | None:
    """The project's PRD on this site that an artifact's issues link to.

    Of several: the one they link to already, else the one that it was drafted from, else the one
    from the same session, else the latest that is older than the artifact.
    """
    if artifact.publish_target != "jira":
        return None
    prds = sorted(
        store.of_type(tx, artifact.access, "prd"),
        key=lambda prd: (
            any(each.artifact_id == prd.artifact_id for each in artifact.based_on),
            artifact.session_id is not None and prd.session_id == artifact.session_id,
            prd.created_at < artifact.created_at,
            prd.created_at,
        ),
    )
    return tx.first(
        PublishedPrd,
        """SELECT title, external_url AS url FROM publications page
           WHERE artifact_id = ANY(%(prds)s) AND kind = 'page' AND current
             AND external_url IS NOT NULL AND starts_with(destination, %(site)s || ' ')
           ORDER BY EXISTS (SELECT FROM publications
                            WHERE artifact_id = %(id)s AND linked_to = page.external_url) DESC,
                    array_position(%(prds)s, artifact_id) DESC
           LIMIT 1""",
        {"id": artifact.artifact_id, "prds": [prd.artifact_id for prd in prds], "site": site},
    )
