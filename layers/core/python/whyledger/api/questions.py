"""A project's open questions."""

from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.api.request import ProjectName, current
from whyledger.db.paging import Page
from whyledger.deferred import DeferredModel
from whyledger.ledger import questions, sessions
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.questions import Question
from whyledger.limits import Summary, Text, Title
from whyledger.projects import projects

router = Router()


class NewQuestion(DeferredModel):
    text: Summary


class ProjectQuestion(NewQuestion):
    project: Title


class Resolution(DeferredModel):
    answer: Text | None = None


@router.get("/api/questions", summary="The open questions, oldest first")
def list_questions(project: ProjectName = None) -> Page[Question]:
    request = current()
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, project)
        return Page(items=[each for x in accesses for each in questions.open_in(tx, x)])


@router.post("/api/questions", summary="Open a question, in no session", status_code=201)
def open_question(body: ProjectQuestion) -> Question:
    request = current()
    return request.once(
        Question, lambda tx: questions.ask(tx, request.in_project(tx, body.project), body.text)
    )


@router.post("/api/sessions/<session_id>/questions", summary="Open a question", status_code=201)
def open_session_question(session_id: UUID, body: NewQuestion) -> Question:
    request = current()
    return request.once(
        Question, lambda tx: questions.ask(tx, request.in_session(tx, session_id), body.text)
    )


@router.post("/api/questions/<question_id>/resolve", summary="Resolve a question, in no session")
def resolve_question(question_id: UUID, body: Resolution) -> Question:
    request = current()
    with request.transaction() as tx:
        actor = Actor(questions.access_to(tx, request.user_id, question_id))
        return questions.resolve(tx, actor, question_id, body.answer)


@router.post(
    "/api/sessions/<session_id>/questions/<question_id>/resolve", summary="Resolve a question"
)
def resolve_session_question(session_id: UUID, question_id: UUID, body: Resolution) -> Question:
    request = current()
    with request.transaction() as tx:
        actor = Actor(sessions.get(tx, request.user_id, session_id).access(tx), session_id)
        return questions.resolve(tx, actor, question_id, body.answer)
