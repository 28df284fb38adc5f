"""Sessions, messages and events."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import model_validator

from whyledger.actions import erasure, recovery
from whyledger.actions import sessions as actions
from whyledger.answers import export, session_views
from whyledger.answers.session_views import SessionView
from whyledger.api.request import Cursor, Limit, ProjectName, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.deferred import DeferredModel
from whyledger.ledger import events, sessions, turns
from whyledger.ledger.events import Event
from whyledger.ledger.sessions import SessionSummary
from whyledger.ledger.turns import Turn
from whyledger.limits import Message, Title
from whyledger.projects import projects

router = Router()
Keep = Annotated[Literal["work"] | None, Query(description="Erase the conversation alone.")]
Position = Annotated[int | None, Query(ge=0, le=2**53)]


class NewSession(DeferredModel):
    title: Title | None = None
    project: Title | None = None


class SessionTitle(DeferredModel):
    title: Title


class NewMessage(DeferredModel):
    text: Message | None = None
    option_id: UUID | None = None

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.text is None) == (self.option_id is None):
            raise ValueError("give either text or option_id")
        return self


class Queued(DeferredModel):
    turn_id: UUID


class Transcript(DeferredModel):
    title: str
    content: str


class Events(DeferredModel):
    items: list[Event]
    next: str | None


@router.post("/api/sessions", summary="Open a session", status_code=201)
def open_session(body: NewSession) -> SessionView:
    request = current()
    return request.once(
        SessionView,
        lambda tx: actions.open_session(
            tx, request.user_id, title=body.title, project=body.project
        ),
    )


@router.get("/api/sessions", summary="List sessions, newest first")
def list_sessions(
    project: ProjectName = None, cursor: Cursor = None, limit: Limit = 50
) -> Page[SessionSummary]:
    request = current()
    with request.reading() as tx:
        within = projects.selected(tx, request.user_id, project) if project else None
        return sessions.list_for(tx, request.user_id, within, Window(cursor, limit))


@router.get("/api/sessions/<session_id>", summary="A session and its working context")
def get_session(
    session_id: UUID,
    project_work: Annotated[
        bool, Query(description="False leaves the project's lists in the context empty.")
    ] = True,
) -> SessionView:
    request = current()
    with request.transaction() as tx:
        found = session_views.view(tx, request.user_id, session_id)
    if not project_work:
        lists = ("active_decisions", "active_constraints", "open_questions", "artifact_refs")
        found.context = found.context.model_copy(update={name: [] for name in lists})
    return found


@router.get(
    "/api/sessions/<session_id>/export",
    summary="The conversation as Markdown, also after you have left its project",
)
def export_session(session_id: UUID) -> Transcript:
    request = current()
    with request.reading() as tx:
        session = sessions.get(tx, request.user_id, session_id)
        return Transcript(title=session.title, content=export.transcript(tx, session))


@router.put("/api/sessions/<session_id>", summary="Rename a session")
def rename_session(session_id: UUID, body: SessionTitle) -> SessionView:
    request = current()
    with request.transaction() as tx:
        sessions.set_title(tx, sessions.lock(tx, request.user_id, session_id), body.title)
        return session_views.view(tx, request.user_id, session_id)


@router.delete("/api/sessions/<session_id>", summary="Erase a session", status_code=204)
def erase_session(session_id: UUID, confirm: bool = False, keep: Keep = None) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        erasure.erase_session(
            tx, request.user_id, session_id, keep_work=keep == "work", confirm=confirm
        )
    return Response(204)


def _add_move(move: actions.Move) -> None:
    @router.post(f"/api/sessions/<session_id>/{move}", summary=f"{move.title()} a session")
    def move_session(session_id: UUID) -> SessionView:
        request = current()
        with request.transaction() as tx:
            return actions.move(tx, request.user_id, session_id, move)


for _move in actions.MOVES:
    _add_move(_move)


@router.post(
    "/api/sessions/<session_id>/messages",
    summary="Send a message, or pick an option",
    status_code=202,
)
def send_message(session_id: UUID, body: NewMessage) -> Queued:
    request = current()

    def send(tx: Tx) -> Queued:
        if body.option_id:
            return Queued(
                turn_id=actions.send_option(tx, request.user_id, session_id, body.option_id)
            )
        return Queued(turn_id=actions.send_text(tx, request.user_id, session_id, body.text or ""))

    return request.once(Queued, send)


@router.get("/api/sessions/<session_id>/turns/<turn_id>", summary="A turn and its reply")
def get_turn(session_id: UUID, turn_id: UUID) -> Turn:
    request = current()
    with request.reading() as tx:
        session = sessions.get(tx, request.user_id, session_id)
        turn = turns.get(tx, session, turn_id)
    waited = (datetime.now(UTC) - turn.created_at).total_seconds()
    if turn.status in ("queued", "running") and waited > recovery.GRACE_SECONDS:
        recovery.revive_if_stalled(request.services.db, session.project_id)
    return turn


@router.get(
    "/api/sessions/<session_id>/events",
    summary="What happened in a session",
    description="Oldest first. `after` reads on from an event. `before` reads history back from "
    "one (any large number gives the end), and its `next` is the following `before`.",
)
def list_events(
    session_id: UUID,
    after: Position = None,
    before: Position = None,
    cursor: Position = None,
    limit: Limit = 200,
) -> Events:
    request = current()
    with request.reading() as tx:
        session = sessions.get(tx, request.user_id, session_id)
        if before is None:
            items = events.after(tx, session_id, cursor or after or 0, limit)
        else:
            items = events.before(tx, session_id, cursor or before, limit)
    if not items:
        recovery.revive_if_stalled(request.services.db, session.project_id)
    edge = items[-1 if before is None else 0].seq if len(items) == limit else None
    return Events(items=items, next=str(edge) if edge else None)
