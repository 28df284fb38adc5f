"""Review by others: requests, comments, and whose approval a project needs."""

from urllib.parse import unquote
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.actions import comments, review_requests
from whyledger.actions.comments import NewComment, NewThread
from whyledger.actions.review_requests import NewRequest
from whyledger.answers import review_state
from whyledger.answers.review_state import ReviewState
from whyledger.api.request import Cursor, Limit, current
from whyledger.artifacts import store, threads
from whyledger.artifacts.threads import Thread
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import review_rules
from whyledger.projects.access import access_to
from whyledger.projects.review_rules import ReviewRules

router = Router()
THREAD = "/api/artifacts/<artifact_id>/threads/<thread_id>"


@router.get("/api/projects/<project_id>/review-rules", summary="Whose approval a project needs")
def get_review_rules(project_id: UUID) -> ReviewRules:
    request = current()
    with request.reading() as tx:
        return review_rules.get(tx, access_to(tx, request.user_id, project_id))


@router.put("/api/projects/<project_id>/review-rules", summary="Say whose approval it needs")
def put_review_rules(project_id: UUID, body: ReviewRules) -> ReviewRules:
    request = current()
    with request.transaction() as tx:
        review_requests.set_rules(tx, Actor(access_to(tx, request.user_id, project_id)), body)
    return body


@router.get("/api/artifacts/<artifact_id>/reviewers", summary="Its authors, and who is to review")
def get_reviewers(artifact_id: UUID) -> ReviewState:
    request = current()
    with request.reading() as tx:
        return review_state.of(tx, store.get_for(tx, request.user_id, artifact_id))


@router.post("/api/artifacts/<artifact_id>/reviewers", summary="Ask members to review it")
def ask_reviewers(artifact_id: UUID, body: NewRequest) -> ReviewState:
    with current().transaction() as tx:
        row = review_requests.ask(tx, _actor(tx, artifact_id), artifact_id, body)
        return review_state.of(tx, row)


@router.delete(
    "/api/artifacts/<artifact_id>/reviewers/<user_id>", summary="Withdraw or decline a request"
)
def withdraw_reviewer(artifact_id: UUID, user_id: str) -> ReviewState:
    with current().transaction() as tx:
        row = review_requests.withdraw(tx, _actor(tx, artifact_id), artifact_id, unquote(user_id))
        return review_state.of(tx, row)


@router.get("/api/artifacts/<artifact_id>/threads", summary="Its comments, oldest thread first")
def list_threads(artifact_id: UUID, cursor: Cursor = None, limit: Limit = 100) -> Page[Thread]:
    request = current()
    with request.reading() as tx:
        every = threads.of(tx, store.get_for(tx, request.user_id, artifact_id))
    return page_of(every, Window(cursor, limit))


@router.post("/api/artifacts/<artifact_id>/threads", summary="Comment on it", status_code=201)
def start_thread(artifact_id: UUID, body: NewThread) -> Thread:
    return current().once(
        Thread, lambda tx: comments.start(tx, _actor(tx, artifact_id), artifact_id, body)
    )


@router.post(f"{THREAD}/replies", summary="Reply in a thread", status_code=201)
def reply_in_thread(artifact_id: UUID, thread_id: UUID, body: NewComment) -> Thread:
    return current().once(
        Thread, lambda tx: comments.reply(tx, _actor(tx, artifact_id), artifact_id, thread_id, body)
    )


@router.post(f"{THREAD}/resolve", summary="Resolve a thread")
def resolve_thread(artifact_id: UUID, thread_id: UUID) -> Thread:
    with current().transaction() as tx:
        return comments.set_resolved(tx, _actor(tx, artifact_id), artifact_id, thread_id, True)


@router.post(f"{THREAD}/reopen", summary="Open a resolved thread again")
def reopen_thread(artifact_id: UUID, thread_id: UUID) -> Thread:
    with current().transaction() as tx:
        return comments.set_resolved(tx, _actor(tx, artifact_id), artifact_id, thread_id, False)


@router.delete(
    "/api/artifacts/<artifact_id>/comments/<comment_id>", summary="Erase a comment", status_code=204
)
def delete_comment(artifact_id: UUID, comment_id: UUID) -> Response[None]:
    with current().transaction() as tx:
        comments.delete(tx, _actor(tx, artifact_id), artifact_id, comment_id)
    return Response(204)


def _actor(tx: Tx, artifact_id: UUID) -> Actor:
    return Actor(store.access_to(tx, current().user_id, artifact_id))
