"""A project's questions and their answers."""

from typing import Annotated, Literal
from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from whyledger.actions import questions as actions
from whyledger.actions.questions import Resolution
from whyledger.api.request import ALL, Cursor, LimitOrAll, ProjectName, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import questions, sessions
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.questions import QuestionState
from whyledger.ledger.tags import Tags
from whyledger.limits import Summary, Title
from whyledger.projects import projects

router = Router()


class NewQuestion(DeferredModel):
    text: Summary
    tags: Tags = []
    assigned_to: Title | None = Field(None, description="A member's `user_id`.")


class Assignment(DeferredModel):
    assigned_to: Title | None = Field(description="A member's `user_id`, or null for nobody.")


class ProjectQuestion(NewQuestion):
    project: Title


@router.get("/api/questions", summary="The open questions, oldest first")
def list_questions(
    project: ProjectName = None,
    include: Annotated[Literal["resolved"] | None, Query(description="Those too.")] = None,
    cursor: Cursor = None,
    limit: LimitOrAll = ALL,
) -> Page[QuestionState]:
    request = current()
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, project)
        asked = (
            each
            for access in accesses
            for each in questions.all_in(tx, access, only_open=not include)
        )
        return page_of(list(asked), Window(cursor, limit))


@router.post("/api/questions", summary="Open a question, in no session", status_code=201)
def open_question(body: ProjectQuestion) -> QuestionState:
    request = current()
    return request.once(
        QuestionState,
        lambda tx: questions.ask(
            tx, request.in_project(tx, body.project), body.text, body.tags, body.assigned_to
        ),
    )


@router.post("/api/sessions/<session_id>/questions", summary="Open a question", status_code=201)
def open_session_question(session_id: UUID, body: NewQuestion) -> QuestionState:
    request = current()
    return request.once(
        QuestionState,
        lambda tx: questions.ask(
            tx, request.in_session(tx, session_id), body.text, body.tags, body.assigned_to
        ),
    )


@router.post("/api/questions/<question_id>/resolve", summary="Resolve a question, in no session")
def resolve_question(question_id: UUID, body: Resolution) -> QuestionState:
    return current().once(
        QuestionState, lambda tx: actions.resolve(tx, _actor(tx, question_id), question_id, body)
    )


@router.post(
    "/api/sessions/<session_id>/questions/<question_id>/resolve", summary="Resolve a question"
)
def resolve_session_question(
    session_id: UUID, question_id: UUID, body: Resolution
) -> QuestionState:
    request = current()

    def work(tx: Tx) -> QuestionState:
        actor = Actor(sessions.get(tx, request.user_id, session_id).access(tx), session_id)
        return actions.resolve(tx, actor, question_id, body)

    return request.once(QuestionState, work)


@router.post("/api/questions/<question_id>/reopen", summary="Open a resolved question again")
def reopen_question(question_id: UUID) -> QuestionState:
    with current().transaction() as tx:
        return questions.reopen(tx, _actor(tx, question_id), question_id)


@router.put("/api/questions/<question_id>/assignee", summary="Assign a question to a member")
def assign_question(question_id: UUID, body: Assignment) -> QuestionState:
    with current().transaction() as tx:
        return questions.assign(tx, _actor(tx, question_id), question_id, body.assigned_to)


def _actor(tx: Tx, question_id: UUID) -> Actor:
    return Actor(questions.access_to(tx, current().user_id, question_id))
