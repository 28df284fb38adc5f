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
from whyledger.publishing.publications import SET_ASIDE, Row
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
    """The project's PRD on this site that an artifact's issues link to."""
    if artifact.publish_target != "jira" or _is_as_adopted(tx, artifact):
        return None
    prd = _prd_of(tx, artifact, _pages(tx, artifact, site))
    return prd and prd[1]


def _is_as_adopted(tx: Tx, artifact: ArtifactRow) -> bool:
    """Publishing adopted issues unchanged writes nothing, so they are linked from version 2 on."""
    sql = """SELECT bool_and(coalesce(written->'ours' <> '{}', false)) FROM publications
             WHERE artifact_id = %s"""
    return artifact.version == 1 and bool(tx.value(sql, (artifact.artifact_id,)))


def issues_of(tx: Tx, prd: ArtifactRow, site: str) -> list[Row]:
    """The issues on this site that link to a PRD once its page is there."""
    if prd.artifact_type != "prd" or prd.publish_target != "confluence":
        return []
    pages = _pages(tx, prd, site)
    if all(each.artifact_id != prd.artifact_id for each, _ in pages):
        pages.append((prd, PublishedPrd(title=prd.title, url="")))
    others = {each.artifact_id for each in store.of_type(tx, prd.access, "prd")} - {prd.artifact_id}
    backlogs = [
        each.artifact_id
        for each in store.all_in(tx, prd.access)
        if each.publish_target == "jira"
        and (_is_based_on(each, {prd.artifact_id}) or not _is_based_on(each, others))
        and (own := _prd_of(tx, each, pages))
        and own[0].artifact_id == prd.artifact_id
    ]
    return tx.all(
        Row,
        """SELECT * FROM publications
           WHERE artifact_id = ANY(%s) AND current AND external_id IS NOT NULL
             AND state <> ALL(%s) AND starts_with(destination, %s || ' ')
           ORDER BY artifact_id, item_id""",
        (backlogs, list(SET_ASIDE), site),
    )


def _pages(tx: Tx, artifact: ArtifactRow, site: str) -> list[tuple[ArtifactRow, PublishedPrd]]:
    prds = {each.artifact_id: each for each in store.of_type(tx, artifact.access, "prd")}
    rows = tx.rows(
        """SELECT artifact_id, title, external_url AS url FROM publications
           WHERE artifact_id = ANY(%s) AND kind = 'page' AND current
             AND external_url IS NOT NULL AND starts_with(destination, %s || ' ')""",
        (list(prds), site),
    )
    return [(prds[row["artifact_id"]], PublishedPrd.model_validate(row)) for row in rows]


def _prd_of(
    tx: Tx, artifact: ArtifactRow, pages: list[tuple[ArtifactRow, PublishedPrd]]
) -> tuple[ArtifactRow, PublishedPrd] | None:
    """Of several: the one that it was drafted from, else the one that it links to already, else
    the one from the same session, else the latest that is older than the artifact.
    """
    sql = "SELECT DISTINCT linked_to FROM publications WHERE artifact_id = %s"
    linked = tx.values(sql, (artifact.artifact_id,)) if len(pages) > 1 else []
    return max(
        pages,
        key=lambda each: (
            _is_based_on(artifact, {each[0].artifact_id}),
            each[1].url in linked,
            artifact.session_id is not None and each[0].session_id == artifact.session_id,
            each[0].created_at < artifact.created_at,
            each[0].created_at,
        ),
        default=None,
    )


def _is_based_on(artifact: ArtifactRow, ids: set[UUID]) -> bool:
    return any(each.artifact_id in ids for each in artifact.based_on)


def drop_offers(tx: Tx, access: Access) -> None:
    """An unsent comment or follow-up may quote an erased decision. A retry words them anew."""
    ids = [each.artifact_id for each in store.all_in(tx, access)]
    for table in ("publications", "publish_attempts"):
        tx.run(
            f"""UPDATE {table} SET problem = problem - '{{comment,follow_up,suggested}}'::text[]
                    || '{{"ways_out": ["overwrite", "keep"]}}'
                    || jsonb_build_object('seen', split_part(problem ->> 'seen', '.', 1))
                WHERE artifact_id = ANY(%s) AND problem ->> 'suggested' IS NOT NULL""",
            (ids,),
        )
