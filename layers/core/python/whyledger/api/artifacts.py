"""Artifacts, their versions and their reviews."""

import re
from collections.abc import Callable
from typing import Annotated, Literal
from urllib.parse import quote
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.openapi.types import OpenAPIResponse
from pydantic import Field

from whyledger.actions import adoption, approval, missing_reasons, recovery
from whyledger.actions import artifacts as actions
from whyledger.actions import reviews as review_actions
from whyledger.actions.artifacts import ForgottenAnswer, MarkAnswer, NewArtifact
from whyledger.actions.reviews import Refresh, Remarks
from whyledger.answers import artifact_views
from whyledger.answers.artifact_views import Artifact, ArtifactSummary
from whyledger.api.jobs import Waiting, awaited, now_or_later
from whyledger.api.request import ALL, Cursor, Limit, LimitOrAll, ProjectName, current
from whyledger.artifacts import reviews, store, versions
from whyledger.artifacts.reviews import Review
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.versions import Version, VersionSummary
from whyledger.db import jobs
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import sessions
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.tags import Tags
from whyledger.limits import Content, Title
from whyledger.projects import projects

router = Router()
BUSY = ("draft", "revision_requested", "revising", "publishing")


class ProjectArtifact(NewArtifact):
    project: Title


class Verdict(Remarks):
    action: Literal["approve", "request_revision", "reject"]


class Edit(DeferredModel):
    content: Content
    version: int | None = Field(None, description="Needed once there is more than one.")
    title: Title | None = None


class AtVersion(DeferredModel):
    version: int | None = None


class Tagging(DeferredModel):
    tags: Tags


class Tick(DeferredModel):
    done: bool


def _text(media_type: str) -> dict[int, OpenAPIResponse]:
    return {
        200: {"description": "The text", "content": {media_type: {"schema": {"type": "string"}}}}
    }


@router.post(
    "/api/sessions/<session_id>/artifacts",
    summary="Draft or import an artifact",
    status_code=201,
    responses=now_or_later(201, Artifact, "The artifact"),
)
def create_session_artifact(session_id: UUID, body: NewArtifact) -> Response[Artifact | Waiting]:
    return _created(lambda tx: current().in_session(tx, session_id), body, session_id)


@router.post(
    "/api/artifacts",
    summary="Draft or import an artifact, in no session",
    status_code=201,
    responses=now_or_later(201, Artifact, "The artifact"),
)
def create_artifact(body: ProjectArtifact) -> Response[Artifact | Waiting]:
    return _created(lambda tx: current().in_project(tx, body.project), body, body.project)


@router.get("/api/sessions/<session_id>/artifacts", summary="The artifacts that a session made")
def list_session_artifacts(
    session_id: UUID, cursor: Cursor = None, limit: Limit = 50
) -> Page[ArtifactSummary]:
    request = current()
    with request.reading() as tx:
        access = sessions.get(tx, request.user_id, session_id).access(tx)
        rows = store.list_in(tx, [access], Window(cursor, limit), session_id=session_id)
        return Page(items=artifact_views.summaries(tx, rows.items), next=rows.next)


@router.get("/api/artifacts", summary="List artifacts, newest first")
def list_artifacts(
    project: ProjectName = None, cursor: Cursor = None, limit: Limit = 50
) -> Page[ArtifactSummary]:
    request = current()
    with request.reading() as tx:
        rows = store.list_in(
            tx, projects.selected(tx, request.user_id, project), Window(cursor, limit)
        )
        return Page(items=artifact_views.summaries(tx, rows.items), next=rows.next)


@router.get("/api/artifacts/<artifact_id>", summary="An artifact with its current text")
def get_artifact(artifact_id: UUID) -> Artifact:
    request = current()
    with request.reading() as tx:
        artifact = artifact_views.view(tx, store.get_for(tx, request.user_id, artifact_id))
    if artifact.status in BUSY:
        recovery.revive_if_stalled(request.services.db, artifact.project_id)
    return artifact


@router.put("/api/artifacts/<artifact_id>", summary="Edit by hand")
def edit_artifact(artifact_id: UUID, body: Edit) -> Artifact:
    return _changed(
        artifact_id,
        lambda tx, actor: actions.edit(
            tx, actor, artifact_id, body.content, body.version, body.title
        ),
    )


@router.put("/api/artifacts/<artifact_id>/tags", summary="Say which decisions it covers")
def tag_artifact(artifact_id: UUID, body: Tagging) -> Artifact:
    return _changed(
        artifact_id, lambda tx, actor: actions.set_tags(tx, actor, artifact_id, body.tags)
    )


@router.post("/api/artifacts/<artifact_id>/review", summary="Approve, reject or request changes")
def review_artifact(artifact_id: UUID, body: Verdict) -> Artifact:
    def review(tx: Tx, actor: Actor) -> ArtifactRow:
        if body.action == "approve":
            return approval.approve(tx, actor, artifact_id, body)
        return review_actions.send_back(tx, actor, artifact_id, body.action, body)

    return _changed(artifact_id, review)


@router.post("/api/artifacts/<artifact_id>/refresh", summary="Answer the changed decisions")
def refresh_artifact(artifact_id: UUID, body: Refresh) -> Artifact:
    return _changed(
        artifact_id,
        lambda tx, actor: review_actions.refresh(tx, actor, artifact_id, body),
    )


@router.post(
    "/api/artifacts/<artifact_id>/versions/<number>/restore",
    summary="Make an earlier text the next version",
)
def restore_version(artifact_id: UUID, number: int, body: AtVersion) -> Artifact:
    return _changed(
        artifact_id, lambda tx, actor: actions.restore(tx, actor, artifact_id, number, body.version)
    )


@router.post("/api/artifacts/<artifact_id>/marks", summary="Settle one marked sentence")
def settle_mark(artifact_id: UUID, body: MarkAnswer) -> Artifact:
    return _changed(
        artifact_id, lambda tx, actor: actions.settle_mark(tx, actor, artifact_id, body)
    )


@router.post(
    "/api/artifacts/<artifact_id>/forgotten", summary="Settle what cites something forgotten"
)
def settle_forgotten(artifact_id: UUID, body: ForgottenAnswer) -> Artifact:
    return _changed(
        artifact_id, lambda tx, actor: actions.settle_forgotten(tx, actor, artifact_id, body)
    )


@router.put(
    "/api/artifacts/<artifact_id>/feedback/<number>", summary="Tick feedback off, by `review_id`"
)
def tick_feedback(artifact_id: UUID, number: int, body: Tick) -> Artifact:
    return _changed(
        artifact_id,
        lambda tx, actor: review_actions.tick_feedback(tx, actor, artifact_id, number, body.done),
    )


@router.get("/api/artifacts/<artifact_id>/versions", summary="The versions, oldest first")
def list_versions(
    artifact_id: UUID, cursor: Annotated[int, Query(ge=0, lt=2**31)] = 0, limit: Limit = 100
) -> Page[VersionSummary]:
    request = current()
    with request.reading() as tx:
        artifact = store.get_for(tx, request.user_id, artifact_id)
        items = versions.history(tx, artifact, cursor, limit)
    more = items and items[-1].version < artifact.version
    return Page(items=items, next=str(items[-1].version) if more else None)


@router.get("/api/artifacts/<artifact_id>/versions/<number>", summary="One version with its text")
def get_version(artifact_id: UUID, number: int) -> Version:
    request = current()
    with request.reading() as tx:
        return versions.get(tx, store.get_for(tx, request.user_id, artifact_id), number)


@router.get("/api/artifacts/<artifact_id>/reviews", summary="The verdicts, oldest first")
def list_reviews(artifact_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL) -> Page[Review]:
    request = current()
    with request.reading() as tx:
        return page_of(
            reviews.of(tx, store.get_for(tx, request.user_id, artifact_id)), Window(cursor, limit)
        )


@router.get(
    "/api/artifacts/<artifact_id>/diff",
    summary="A unified diff, by default of the last change",
    responses=_text("text/x-diff"),
)
def diff_versions(
    artifact_id: UUID, old: Annotated[int | None, Query(alias="from")] = None, to: int | None = None
) -> Response[str]:
    request = current()
    with request.reading() as tx:
        artifact = store.get_for(tx, request.user_id, artifact_id)
        after = versions.get(tx, artifact, artifact.version if to is None else to)
        before = versions.get(tx, artifact, max(after.version - 1, 1) if old is None else old)
    return Response(200, "text/x-diff; charset=utf-8", versions.diff(before, after))


@router.get(
    "/api/artifacts/<artifact_id>/export",
    summary="The current text as a Markdown file",
    responses=_text("text/markdown"),
)
def export_artifact(artifact_id: UUID) -> Response[str]:
    request = current()
    with request.reading() as tx:
        artifact = store.get_for(tx, request.user_id, artifact_id)
        content = versions.get(tx, artifact, artifact.version).content
    name = versions.file_name(artifact.title)
    plain = re.sub(r"[^A-Za-z0-9.-]", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return Response(
        200, "text/markdown; charset=utf-8", content, {"Content-Disposition": disposition}
    )


def _created(
    acting: Callable[[Tx], Actor], new: NewArtifact, place: str | UUID
) -> Response[Artifact | Waiting]:
    request = current()
    if new.url is not None:
        services, user_id = request.services, request.user_id
        run = request.once(
            jobs.Run, lambda tx: adoption.queue_artifact(services, tx, user_id, new, place)
        )
        return awaited(run.job_id, 201)

    def create(tx: Tx) -> Artifact:
        row = actions.create(tx, actor := acting(tx), new)
        if new.content is None and new.source_id is None:
            missing_reasons.ask(tx, actor, row)
        return artifact_views.view(tx, row)

    return Response(201, "application/json", request.once(Artifact, create))


def _changed(artifact_id: UUID, change: Callable[[Tx, Actor], ArtifactRow]) -> Artifact:
    request = current()

    def work(tx: Tx) -> Artifact:
        actor = Actor(store.access_to(tx, request.user_id, artifact_id))
        return artifact_views.view(tx, change(tx, actor))

    return request.once(Artifact, work)
