"""Publishing: the preview, the PM's go-ahead, and the ways out of a failure."""

from collections.abc import Callable
from typing import Any, Literal, TypeVarTuple
from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.actions import publish
from whyledger.actions.publish import Answer
from whyledger.answers import artifact_views, publish_views
from whyledger.answers.artifact_views import Artifact
from whyledger.answers.publish_views import Preview, Publishing
from whyledger.api.artifacts import AtVersion
from whyledger.api.request import ALL, Cursor, LimitOrAll, current
from whyledger.artifacts import store
from whyledger.artifacts.changes import LockedArtifact
from whyledger.db.database import Tx
from whyledger.db.paging import Window, page_of
from whyledger.ledger.project_ledger import Actor
from whyledger.limits import BACKLOG_STORIES
from whyledger.publishing.writer_calls import site_in, site_name_in

router = Router()
Given = TypeVarTuple("Given")


class AtTarget(AtVersion):
    target_config: dict[str, Any] | None = Field(
        None,
        description="Confluence: {space, parent_page_id?, page_id?}. "
        "Jira: {project, board?, epic_key?, issue_type?, fields?}. "
        "In the same space or project it adds to the stored target, and null clears a key.",
    )


class Publish(AtTarget):
    action: Literal["publish"] | None = None


class Settle(AtVersion):
    answers: list[Answer] = Field(min_length=1, max_length=2 * BACKLOG_STORIES)


@router.get("/api/artifacts/<artifact_id>/preview", summary="What publishing would send and change")
def preview_artifact(artifact_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL) -> Preview:
    request = current()
    with request.reading() as tx:
        artifact = store.get_for(tx, request.user_id, artifact_id)
        site = site_name_in(request.services, tx, artifact.access)
        whole = publish_views.preview(tx, artifact, site)
    return whole.model_copy(update=vars(page_of(whole.items, Window(cursor, limit))))


@router.get(
    "/api/artifacts/<artifact_id>/publishing", summary="The target, the progress and any problem"
)
def get_publishing(artifact_id: UUID) -> Publishing:
    request = current()
    with request.reading() as tx:
        artifact = store.get_for(tx, request.user_id, artifact_id)
        site = site_name_in(request.services, tx, artifact.access)
        return publish_views.publishing(tx, artifact, site)


@router.post(
    "/api/artifacts/<artifact_id>/check-target",
    summary="Find what would stop a publish, writing nothing",
    status_code=202,
)
def check_target(artifact_id: UUID, body: AtTarget) -> Artifact:
    return _accepted(artifact_id, body, publish.ask_for_check, body.target_config)


@router.post(
    "/api/artifacts/<artifact_id>/publish", summary="Publish the approved version", status_code=202
)
def publish_artifact(artifact_id: UUID, body: Publish) -> Artifact:
    return _accepted(artifact_id, body, publish.publish, body.target_config)


@router.post(
    "/api/artifacts/<artifact_id>/retry-publish",
    summary="Go on from the item that failed",
    status_code=202,
)
def retry_publish(artifact_id: UUID, body: Publish) -> Artifact:
    return _accepted(artifact_id, body, publish.retry, body.target_config)


@router.post(
    "/api/artifacts/<artifact_id>/settle",
    summary="Answer unknown or stopped items, and go on publishing",
    status_code=202,
)
def settle_items(artifact_id: UUID, body: Settle) -> Artifact:
    return _accepted(artifact_id, body, publish.settle, body.answers)


@router.post(
    "/api/artifacts/<artifact_id>/pull-comments",
    summary="Request a revision for the published page's open comments",
    status_code=202,
)
def pull_comments(artifact_id: UUID, body: AtVersion) -> Artifact:
    return _accepted(artifact_id, body, publish.ask_for_comments)


def _accepted(
    artifact_id: UUID,
    body: AtVersion,
    action: Callable[[LockedArtifact, str, *Given], None],
    *given: *Given,
) -> Artifact:
    request = current()

    def work(tx: Tx) -> Artifact:
        actor = Actor(store.access_to(tx, request.user_id, artifact_id))
        locked = LockedArtifact.by_pm(tx, actor, artifact_id, body.version)
        action(locked, site_in(request.services, tx, locked.artifact.access).name, *given)
        return artifact_views.view(tx, locked.artifact)

    return request.once(Artifact, work)
