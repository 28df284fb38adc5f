"""What was learned of the user, their memory settings, and their templates."""

from typing import get_args
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.api.request import Cursor, Limit, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import TemplateType
from whyledger.memory.preferences import feedback, settings, store, templates
from whyledger.memory.preferences.choices import Choices, MemorySettings
from whyledger.memory.preferences.feedback import Feedback
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.preferences.statements import Statement
from whyledger.memory.preferences.store import Preference
from whyledger.memory.preferences.templates import Template

router = Router()


class _Stated(DeferredModel):
    """All that is stored for a repeated request, so that no text outlives its preference."""

    preference_id: UUID


class HeldPreference(Preference):
    replaced: list[Preference] = Field(description="What `undo` or `keep-both` puts back in force.")


class TemplateText(DeferredModel):
    content: str
    version: int | None = Field(None, description="The version that was seen.")


@router.get("/api/preferences", summary="List the preferences in force, newest first")
def list_preferences(cursor: Cursor = None, limit: Limit = store.MOST) -> Page[HeldPreference]:
    request = current()
    with request.reading() as tx:
        listed = store.listed(tx, request.user_id, Window(cursor, limit))
        return Page(items=_with_replaced(tx, listed.items), next=listed.next)


@router.post("/api/preferences", summary="State a preference", status_code=201)
def state_preference(body: Statement) -> HeldPreference:
    request = current()
    owner = Owner(request.user_id)

    def remember(tx: Tx) -> _Stated:
        done = store.remember_preference(tx, owner, **body.model_dump())
        return _Stated(preference_id=done.preference.preference_id)

    stated = request.once(_Stated, remember)
    with request.reading() as tx:
        return _with_replaced(tx, [store.get(tx, owner, stated.preference_id)])[0]


@router.post(
    "/api/preferences/<preference_id>/undo",
    summary="Take a preference back, and put back what it replaced",
    status_code=204,
)
def undo_preference(preference_id: UUID) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        store.undo(tx, Owner(request.user_id), preference_id)
    return Response(204)


@router.post(
    "/api/preferences/<preference_id>/keep-both",
    summary="Keep a preference, and put back what it replaced",
    status_code=204,
)
def keep_both_preferences(preference_id: UUID) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        store.keep_both(tx, Owner(request.user_id), preference_id)
    return Response(204)


@router.delete("/api/preferences/<preference_id>", summary="Delete a preference", status_code=204)
def delete_preference(preference_id: UUID) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        store.delete(tx, Owner(request.user_id), preference_id)
    return Response(204)


@router.get("/api/feedback", summary="List the feedback that is remembered, newest first")
def list_feedback(cursor: Cursor = None, limit: Limit = 50) -> Page[Feedback]:
    request = current()
    with request.reading() as tx:
        return feedback.listed(tx, request.user_id, Window(cursor, limit))


@router.delete("/api/feedback/<feedback_id>", summary="Delete feedback", status_code=204)
def delete_feedback(feedback_id: UUID) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        feedback.delete(tx, request.user_id, feedback_id)
    return Response(204)


@router.get("/api/settings", summary="The memory settings, and what is suggested")
def get_settings() -> MemorySettings:
    request = current()
    with request.reading() as tx:
        return settings.get(tx, request.user_id)


@router.put("/api/settings", summary="Change the memory settings")
def change_settings(body: Choices) -> MemorySettings:
    request = current()
    with request.transaction() as tx:
        return settings.change(tx, request.user_id, body)


@router.get("/api/templates", summary="List the templates in use")
def list_templates() -> Page[Template]:
    request = current()
    with request.reading() as tx:
        return Page(items=[templates.get(tx, request.user_id, x) for x in get_args(TemplateType)])


@router.get("/api/templates/<artifact_type>", summary="A template, and the built-in one")
def get_template(artifact_type: TemplateType) -> Template:
    request = current()
    with request.reading() as tx:
        return templates.get(tx, request.user_id, artifact_type)


@router.put("/api/templates/<artifact_type>", summary="Use a template of your own")
def put_template(artifact_type: TemplateType, body: TemplateText) -> Template:
    request = current()
    with request.transaction() as tx:
        return templates.put(tx, request.user_id, artifact_type, body.content, body.version)


@router.delete(
    "/api/templates/<artifact_type>", summary="Go back to the built-in template", status_code=204
)
def reset_template(artifact_type: TemplateType, version: int | None = None) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        templates.reset(tx, request.user_id, artifact_type, version)
    return Response(204)


def _with_replaced(tx: Tx, held: list[Preference]) -> list[HeldPreference]:
    replaced = store.replaced_by(tx, current().user_id, [each.preference_id for each in held])
    return [HeldPreference(**vars(each), replaced=replaced[each.preference_id]) for each in held]
