"""Starting from a page or issues on the connected site: as an artifact, or as a source."""

from typing import Any
from uuid import UUID

from whyledger import limits
from whyledger.actions import artifacts, imports, sources
from whyledger.actions.artifacts import NewArtifact
from whyledger.artifacts import store
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import urls
from whyledger.db import jobs
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Forbidden, Invalid
from whyledger.ledger import sessions
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import projects
from whyledger.projects.access import Access, access_to
from whyledger.publishing import attempts, claims
from whyledger.publishing.attempts import Attempt
from whyledger.publishing.pulls import Found
from whyledger.publishing.site_reads import RetryingSite
from whyledger.publishing.writer_calls import Site, site_for
from whyledger.services import Services
from whyledger.sources.held import DayOrTime

ARTIFACT_JOB, SOURCE_JOB = "adopt", "import_url"


class Adopted(DeferredModel):
    artifact_id: UUID


class _Asked(DeferredModel):
    url: str
    project: str | None


class _ArtifactAsked(_Asked):
    new: dict[str, Any]
    session_id: UUID | None


class SourceAsked(_Asked):
    name: str | None = None
    held_at: DayOrTime | None = None
    replaces: UUID | None = None
    separate: bool = False


def queue_artifact(
    services: Services, tx: Tx, user_id: str, new: NewArtifact, place: str | UUID
) -> jobs.Run:
    """`place` is a project, or the id of a session."""
    if new.content is not None or new.source_id is not None:
        raise Invalid("Give one of `content`, `source_id` and `url`.")
    is_page = isinstance(_address(services, tx, user_id, new.url or "")[1], urls.PageAddress)
    if new.publish_target not in ("none", product := "confluence" if is_page else "jira"):
        what = "a page" if is_page else "issues"
        raise Invalid(f"publish_target: that address names {what}, so give `{product}`.")
    session = sessions.get(tx, user_id, place) if isinstance(place, UUID) else None
    if session:
        session.require_active()
    access = session.access(tx) if session else projects.find(tx, user_id, str(place))
    asked = _ArtifactAsked(
        url=new.url or "",
        project=None if session else str(place),
        session_id=session.session_id if session else None,
        new=new.model_dump(mode="json", include={*NewArtifact.model_fields}, exclude_unset=True),
    )
    return _queued(tx, user_id, access, ARTIFACT_JOB, asked)


def queue_source(services: Services, tx: Tx, user_id: str, asked: SourceAsked) -> jobs.Run:
    _address(services, tx, user_id, asked.url)
    return _queued(tx, user_id, projects.find(tx, user_id, asked.project or ""), SOURCE_JOB, asked)


def run_artifact(services: Services, job: jobs.Claim) -> None:
    asked = _ArtifactAsked.model_validate(job.request)
    new = NewArtifact.model_validate(asked.new)
    is_copy = new.publish_target == "none"
    kind = "user_stories" if is_copy else new.artifact_type
    site, found = _find(services, job.user_id, asked.url, kind)
    try:
        content = limits.CONTENT.validate_python(_words(found) if is_copy else found.markdown)
    except ValueError:
        raise Invalid(
            f"“{found.title}” comes to {len(found.markdown):,} characters, and a document holds "
            f"{limits.ARTIFACT_CHARS:,}. Bring it in as a source."
        ) from None
    config = {name: x for name, x in (new.target_config or {}).items() if name != "page_id"}
    config = {} if is_copy else config | found.target_config
    given = {
        "url": None,
        "content": content,
        "target_config": config or None,
        "if_exists": "separate",
    }
    new = new.model_copy(update=given | {"title": new.title or limits.one_line(found.title)})
    try:
        with services.db.transaction() as tx:
            # Two projects must not both find that nobody holds it.
            tx.run("SELECT pg_advisory_xact_lock(hashtext(%s))", (found.destination,))
            actor = Actor(_access(tx, job, asked), asked.session_id)
            artifact = artifacts.create(tx, actor, new)
            if not is_copy:
                _attach(tx, actor, artifact, site, found)
            jobs.finish(tx, job, Adopted(artifact_id=artifact.artifact_id), artifact.project_id)
    except _AdoptedBefore as earlier:
        with services.db.transaction() as tx:
            if earlier.new_ids:
                _extend(tx, Actor(_access(tx, job, asked), asked.session_id), found, earlier)
            jobs.finish(tx, job, Adopted(artifact_id=earlier.artifact_id))


def run_source(services: Services, job: jobs.Claim) -> None:
    asked = SourceAsked.model_validate(job.request)
    _, found = _find(services, job.user_id, asked.url)
    title = limits.one_line(found.title)
    name = asked.name or title.replace("/", "\N{DIVISION SLASH}")[: limits.TITLE_CHARS - 3] + ".md"
    reading = imports.read(name, _titled(title, _words(found)), asked.held_at)
    with services.db.transaction() as tx:
        access, tuning = _access(tx, job, asked), services.memory.tuning
        taken = sources.store(tx, tuning, access, name, reading, asked.replaces, asked.separate)
        result = imports.Result.of(taken, inferred=asked.replaces is None)
        jobs.finish(tx, job, result, access.project_id)


class _AdoptedBefore(Exception):
    """Takes the new artifact back, since this project has one for the same page or issues."""

    def __init__(self, artifact_id: UUID, new_ids: list[str], refusal: Conflict) -> None:
        self.artifact_id, self.new_ids, self.refusal = artifact_id, new_ids, refusal


def _extend(tx: Tx, actor: Actor, found: Found, earlier: _AdoptedBefore) -> None:
    """Stories that were added to its epics since then join the artifact, as a new version."""
    tx.run("SELECT pg_advisory_xact_lock(hashtext(%s))", (found.destination,))
    holder = LockedArtifact.by_pm(tx, actor, earlier.artifact_id).artifact
    is_free = not claims.claims_on(tx, holder, found.destination, earlier.new_ids)
    if not (is_free and found.extend and found.extend(tx, actor, holder, earlier.new_ids)):
        raise earlier.refusal


def _attach(tx: Tx, actor: Actor, artifact: ArtifactRow, site: Site, found: Found) -> None:
    if held := claims.claims_on(tx, artifact, found.destination, found.external_ids):
        holder = held[0].holder
        ids = [x.row.external_id or "" for x in held if x.holder.artifact_id == holder.artifact_id]
        what = "That page" if found.publish_target == "confluence" else ", ".join(ids[:20])
        refusal = Conflict(
            f"{what} already belongs to “{holder.title}”, in the project {holder.access.project}. "
            "Work on it there, or bring this in as a source.",
            code="already_adopted",
            artifact_id=holder.artifact_id,
        )
        if holder.project_id != artifact.project_id:
            raise refusal
        new_ids = [each for each in found.external_ids if each not in ids]
        raise _AdoptedBefore(holder.artifact_id, new_ids, refusal)
    found.attach(tx, artifact)
    attempt = Attempt(
        artifact_id=artifact.artifact_id, site=site.name, destination=found.destination
    )
    attempts.save(tx, attempt)
    locked = LockedArtifact.by_pm(tx, actor, artifact.artifact_id)
    locked.artifact = store.update(
        locked.change,
        locked.artifact,
        external_id=",".join(found.external_ids),
        external_url=found.url,
    )


def _queued(tx: Tx, user_id: str, access: Access | None, kind: str, asked: _Asked) -> jobs.Run:
    """A new project is made only once the site has answered, so a bad address leaves nothing."""
    if access:
        access.require("editor")
    return jobs.add(tx, user_id, access.project_id if access else None, kind, asked)


def _access(tx: Tx, job: jobs.Claim, asked: _Asked) -> Access:
    if job.project_id:
        return access_to(tx, job.user_id, job.project_id)
    return projects.find_or_create(tx, job.user_id, asked.project or "")


def _address(services: Services, tx: Tx, user_id: str, url: str) -> tuple[Site, urls.Address]:
    site = site_for(services, tx, user_id)
    address = urls.parse(url, site.url)
    if services.on_aws and not site.own:
        raise Forbidden(
            "Connect your own Atlassian account in Settings first. The installation's may read "
            "pages and issues that you may not.",
            code="own_connection_needed",
        )
    return site, address


def _find(
    services: Services, user_id: str, url: str, artifact_type: str = "user_stories"
) -> tuple[Site, Found]:
    from whyledger.actions import issue_adoption
    from whyledger.publishing import page_reading

    with services.db.autocommit() as tx:
        site, address = _address(services, tx, user_id, url)
    site = RetryingSite.of(site)
    if isinstance(address, urls.PageAddress):
        return site, page_reading.find(site, address)
    return site, issue_adoption.find(site, address, artifact_type)


def _words(found: Found) -> str:
    """A text that is not tied to its page has only the labels of that page's macros."""
    from whyledger.documents.markdown.tree import PART_LINK

    return PART_LINK.sub(r"\1", found.markdown)


def _titled(title: str, markdown: str) -> str:
    from whyledger.documents.markdown.parse import title_of
    from whyledger.documents.prose import escaped

    return markdown if title_of(markdown) == title else f"# {escaped(title)}\n\n{markdown}"
