"""Pull: merge the edits that were made on the site into a new version, which needs approval."""

from __future__ import annotations

from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal
from uuid import UUID, uuid5

from pydantic import Field

from whyledger import limits
from whyledger.actions import artifacts
from whyledger.artifacts import lifecycle, store, versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.db import jobs
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import decisions
from whyledger.ledger.events import NoticeEvent
from whyledger.ledger.parts import shortened
from whyledger.ledger.project_ledger import Actor
from whyledger.publishing import syncs
from whyledger.publishing.pulls import RemoteText
from whyledger.publishing.site_reads import RetryingSite
from whyledger.publishing.writer_calls import Site, site_for
from whyledger.services import Services
from whyledger.sources import proposal_rows
from whyledger.sources.proposal_rows import NewProposal

if TYPE_CHECKING:
    from whyledger.artifacts.versions import Version

JOB = "pull"


class Pull(DeferredModel):
    version: int | None = Field(None, description="Needed once there is more than one.")
    take: dict[limits.Title, Literal["ours", "theirs", "both"]] = Field(
        {}, description="By `conflict_id`, which holds only while neither side changes."
    )


class Pulled(DeferredModel):
    artifact_id: UUID


class _Queued(Pull, Pulled):
    pass


def queue(services: Services, tx: Tx, artifact: ArtifactRow, asked: Pull) -> jobs.Run:
    access = artifact.access
    access.require("editor")
    artifact.require_seen(asked.version)
    lifecycle.after("edit", artifact.stage, artifact.version)
    _site(services, tx, artifact)
    request = _Queued(artifact_id=artifact.artifact_id, version=artifact.version, take=asked.take)
    run = jobs.add(tx, access.user_id, access.project_id, JOB, request)
    jobs.erase_with(tx, run.job_id, artifact.artifact_id)
    return run


def run(services: Services, job: jobs.Claim) -> None:
    asked = _Queued.model_validate(job.request)
    with services.db.autocommit() as tx:
        artifact = store.get_for(tx, job.user_id, asked.artifact_id)
        artifact.require_version(asked.version)
        site, ours = _site(services, tx, artifact), versions.get(tx, artifact, artifact.version)
    remote = _read(services, RetryingSite.of(site), artifact)
    title, content = _merged(ours, remote, asked)
    with services.db.transaction() as tx:
        actor = Actor(store.access_to(tx, job.user_id, asked.artifact_id))
        locked = LockedArtifact.by_pm(tx, actor, asked.artifact_id, asked.version)
        locked.require("edit")
        notes = list(remote.notes)
        if (title, content) != (ours.title, ours.content):
            summary = f"Pulled edits from {artifact.publish_target.title()}"
            if notes:  # A document need not have a session to tell.
                summary = shortened(f"{summary}. {' '.join(notes)}", limits.SUMMARY_CHARS)
            locked.artifact = artifacts.by_hand(tx, actor, locked.artifact, title, content, summary)
            notes += _propose(tx, locked.artifact, ours.content, content)
        remote.mark_seen(tx, locked.artifact, (title, content) == (remote.title, remote.theirs))
        if notes:
            text = " ".join([f"“{title}”:", *notes])
            locked.tell(NoticeEvent(text=text, artifact_id=asked.artifact_id))
        jobs.finish(tx, job, Pulled(artifact_id=asked.artifact_id))


def _site(services: Services, tx: Tx, artifact: ArtifactRow) -> Site:
    if not (published := syncs.published(tx, artifact)):
        raise Conflict("This document has no page or issue to pull from.", code="not_published")
    return site_for(services, tx, artifact.access.user_id, published.site)


def _read(services: Services, site: Site, artifact: ArtifactRow) -> RemoteText:
    from whyledger.actions import issue_pull
    from whyledger.publishing import page_reading

    readers = {"confluence": page_reading.read, "jira": issue_pull.read}
    return readers[artifact.publish_target](services, site, artifact)


def _merged(ours: Version, remote: RemoteText, asked: Pull) -> tuple[str, str]:
    from whyledger.documents.merge import clash_of, merge

    merged = merge(remote.base, ours.content, remote.theirs, asked.take)
    title, conflicts = ours.title, list(merged.conflicts)
    if remote.title not in (remote.base_title, ours.title):
        clash = clash_of(remote.base_title, ours.title, remote.title, line=0)
        side = "theirs" if ours.title == remote.base_title else asked.take.get(clash.conflict_id)
        conflicts = conflicts if side else [clash, *conflicts]
        title = remote.title if side == "theirs" else title
    if conflicts:
        raise Conflict(
            f"Both sides changed the same words, in {len(conflicts)} place(s). Nothing was "
            "changed. Say in `take` which to keep.",
            code="merge_conflict",
            conflicts=list(map(asdict, conflicts)),
        )
    try:
        return title, limits.CONTENT.validate_python(merged.text)
    except ValueError:
        raise Invalid(
            f"With those edits the text would be empty, or over {limits.ARTIFACT_CHARS:,} "
            "characters, so nothing was pulled."
        ) from None


def _propose(tx: Tx, artifact: ArtifactRow, before: str, after: str) -> list[str]:
    """Offer each sentence that goes against a decision in force as that decision's successor."""
    from whyledger.documents.contradictions import contradictions

    in_force = {each.ref: each for each in decisions.in_force(tx, artifact.access)}
    found = contradictions(before, after, {ref: each.summary for ref, each in in_force.items()})
    proposals = [
        NewProposal(
            proposal_id=uuid5(artifact.artifact_id, f"{each.ref} {each.sentence}"),
            found_in="pull",
            found_by="comparison",
            artifact_id=artifact.artifact_id,
            title=artifact.title,
            kind=in_force[each.ref].kind,
            summary=shortened(each.sentence, limits.SUMMARY_CHARS),
            quote=each.sentence,
            scope=in_force[each.ref].scope,
            tags=in_force[each.ref].tags,
            has_own_date=True,
            decided_at=datetime.now(UTC),
            replaces_id=in_force[each.ref].decision_id,
        )
        for each in found
    ]
    proposal_rows.save(tx, artifact.access, proposals)
    refs = ", ".join(dict.fromkeys(each.ref for each in found))
    return [f"A pulled edit may contradict {refs}. It waits as a proposal."] if found else []
