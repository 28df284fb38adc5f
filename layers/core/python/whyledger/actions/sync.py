"""Sync: read an artifact's page or issues, and note how each stands. It writes nothing there."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

from whyledger.artifacts import store
from whyledger.artifacts.published import publishers
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian.skills import SiteError
from whyledger.db import jobs
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound, TooMany
from whyledger.projects.access import granted
from whyledger.publishing import claims, remote_issues, syncs
from whyledger.publishing.publications import Row
from whyledger.publishing.remote import Remote
from whyledger.publishing.remote_pages import remote_states
from whyledger.publishing.site_reads import RetryingSite
from whyledger.publishing.syncs import Published
from whyledger.publishing.writer_calls import Site, site_for
from whyledger.services import Services

JOB = "sync"
_ARTIFACTS_A_SWEEP = 200
_BACKLOGS_A_JOB = 10
_MOST_NAMED = 5


class Sync(DeferredModel):
    """The job's request, and its result."""

    artifact_ids: list[UUID]


def queue(services: Services, tx: Tx, artifact: ArtifactRow) -> jobs.Run:
    """A sync with the caller's connection."""
    published, access = syncs.published(tx, artifact), artifact.access
    if published is None:
        raise Conflict("This document has no page or issue to check yet.", code="not_published")
    site_for(services, tx, access.user_id, published.site)
    asked = Sync(artifact_ids=[artifact.artifact_id])
    return jobs.add(tx, access.user_id, access.project_id, JOB, asked)


def queue_due(tx: Tx) -> None:
    """The scheduled syncs, each with the connection of whoever last published or adopted."""
    due: defaultdict[tuple[str, UUID, str], list[UUID]] = defaultdict(list)
    senders = syncs.take_due(tx, _ARTIFACTS_A_SWEEP)
    for each in publishers(tx, senders) if senders else []:
        user_id = senders[each.artifact_id] or each.user_id
        due[user_id, each.project_id, each.publish_target].append(each.artifact_id)
    for (user_id, project_id, product), ids in due.items():
        if not granted(tx, user_id, project_id):
            continue
        size = _BACKLOGS_A_JOB if product == "jira" else len(ids)
        with suppress(TooMany):  # the next round takes them
            for start in range(0, len(ids), size):
                jobs.add(tx, user_id, project_id, JOB, Sync(artifact_ids=ids[start : start + size]))


def run(services: Services, job: jobs.Claim) -> None:
    asked = Sync.model_validate(job.request)
    at_sites: defaultdict[str, list[tuple[ArtifactRow, Published]]] = defaultdict(list)
    with services.db.autocommit() as tx:
        for access in granted(tx, job.user_id, job.project_id):
            for artifact in store.by_ids(tx, access, asked.artifact_ids):
                if artifact.status != "publishing" and (found := syncs.published(tx, artifact)):
                    at_sites[found.site].append((artifact, found))
    for name, artifacts in at_sites.items():
        _sync(services, job.user_id, name, artifacts)
    with services.db.autocommit() as tx:
        jobs.finish(tx, job, asked)


def _sync(
    services: Services, user_id: str, at: str, artifacts: Sequence[tuple[ArtifactRow, Published]]
) -> None:
    """After one failure the site is asked no more, and the rest show that failure too."""
    done, now = 0, datetime.now(UTC)
    try:
        with services.db.autocommit() as tx:
            site = RetryingSite.of(site_for(services, tx, user_id, at))
        pages = [row for _, each in artifacts for row in each.rows if row.kind == "page"]
        states = remote_states(site, pages) if pages else {}
        for artifact, published in artifacts:
            rows = published.rows
            if rows[0].kind == "page":
                found = [
                    x.but(remote=Remote(state=states[x.reference], checked_at=now)) for x in rows
                ]
            else:
                found = _checked_issues(services, site, artifact, published, now)
            if unseen := _store(services, artifact, rows, found):
                raise _not_visible(unseen)
            done += 1
    except (SiteError, Conflict) as error:
        for artifact, published in artifacts[done:]:
            with services.db.autocommit() as tx:
                if syncs.has_other_connection(tx, artifact):
                    raise
            failed = [row.unchecked(error.detail) for row in published.rows]
            _store(services, artifact, published.rows, failed)


def _checked_issues(
    services: Services, site: Site, artifact: ArtifactRow, published: Published, now: datetime
) -> list[Row]:
    reading = remote_issues.read(site, published)
    added = remote_issues.added(site, published, reading)
    with services.db.autocommit() as tx:
        keys = [key for some in added.values() for key in some]
        held = claims.claims_on(tx, artifact, published.rows[0].destination, keys)
    taken = {x.row.external_id for x in held if x.holder.project_id == artifact.project_id}
    return [
        row.with_added([key for key in added.get(row.item_id, row.added) if key not in taken])
        for row in (reading.checked(each, now) for each in published.rows)
    ]


def _not_visible(rows: Sequence[Row]) -> Conflict:
    keys = ", ".join(row.external_id or "" for row in rows[:_MOST_NAMED])
    more = f" and {len(rows) - _MOST_NAMED} more" * (len(rows) > _MOST_NAMED)
    return Conflict(
        f"Your Atlassian account cannot find {'the page' if rows[0].kind == 'page' else keys}"
        f"{more}. {'They' if rows[1:] else 'It'} may be hidden from you, or deleted.",
        code="not_visible",
    )


def _store(
    services: Services, artifact: ArtifactRow, before: Sequence[Row], after: Sequence[Row]
) -> list[Row]:
    """A publish owns the rows while it runs. An artifact may also have been erased by now."""
    with suppress(NotFound), services.db.transaction() as tx:
        artifact = store.get(tx, artifact.access, artifact.artifact_id, lock=True)
        if artifact.status != "publishing":
            return syncs.store(tx, artifact, before, after)
    return []
