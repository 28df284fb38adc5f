"""Decisions and constraints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal, TypeVarTuple
from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from whyledger import moments
from whyledger.actions import amendments
from whyledger.actions import decisions as actions
from whyledger.actions.amendments import Amendment
from whyledger.actions.decision_links import Keep
from whyledger.actions.decision_steps import require_seen
from whyledger.actions.decisions import NewDecision
from whyledger.answers import artifact_views, attention, conflicts, dependants, reversals
from whyledger.answers.artifact_views import Impact
from whyledger.answers.attention import Attention
from whyledger.answers.conflicts import Comparison, Pair
from whyledger.answers.dependants import Dependant
from whyledger.answers.reversals import Reversal
from whyledger.api.request import ALL, Cursor, Limit, LimitOrAll, ProjectName, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.ledger import decision_log, decisions
from whyledger.ledger.decision_log import LogItem
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Actor
from whyledger.limits import Text, Title
from whyledger.memory import comparison
from whyledger.moments import Day
from whyledger.projects import projects
from whyledger.projects.access import Access, access_to

router = Router()

AsOf = Annotated[str | None, Query(description="A time, or a date for the end of that day in UTC.")]
Since = Annotated[
    str | None, Query(description="A time, or a date for its start in the server's zone.")
]
Given = TypeVarTuple("Given")


class ProjectDecision(NewDecision):
    project: Title


class ChangedDecisions(Page[Decision]):
    change: int = Field(description="Pass the first page's as `after`, to get what changes next.")


class SeenAmendment(Amendment):
    version: int | None = Field(None, description="Needed once it has been amended.")


class StepReason(DeferredModel):
    reasoning: Text | None = Field(None, description="Why this step is taken.")


class Replacement(StepReason):
    supersedes: UUID


class Retraction(StepReason):
    revisit_on: Day | None = Field(None, description="Defers it until that day.")
    version: int | None = Field(None, description="409 if it has been amended since.")


@router.post("/api/decisions", summary="Record a decision, in no session", status_code=201)
def record_decision(body: ProjectDecision) -> Decision:
    request = current()
    return request.once(
        Decision, lambda tx: actions.record(tx, request.in_project(tx, body.project), body)
    )


@router.post("/api/sessions/<session_id>/decisions", summary="Record a decision", status_code=201)
def record_session_decision(session_id: UUID, body: NewDecision) -> Decision:
    request = current()
    return request.once(
        Decision, lambda tx: actions.record(tx, request.in_session(tx, session_id), body)
    )


@router.get("/api/decisions", summary="The decisions in force, oldest first")
def list_decisions(
    project: ProjectName = None,
    as_of: AsOf = None,
    include: Literal["superseded"] | None = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[Decision]:
    request = current()
    try:
        moment = moments.as_of(as_of) if as_of else None
    except ValueError as error:
        raise Invalid(f"as_of: {error}.") from None
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, project)
        found = decisions.list_in(
            tx, accesses, Window(cursor, limit), as_of=moment, with_past=include is not None
        )
        if moment:
            found.items = decision_log.as_of(tx, accesses, found.items, moment)
        return found


@router.get("/api/projects/<project_id>/decisions", summary="Keep a copy of them up to date")
def changed_decisions(
    project_id: UUID,
    after: Annotated[int, Query(ge=-1, lt=2**31, description="By default, all.")] = -1,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> ChangedDecisions:
    with _reading_project(project_id) as (tx, access):
        # Read first, so that a change made meanwhile is given again rather than missed.
        change = projects.last_number(tx, access, "change_num")
        found = decisions.changed_after(tx, access, after, Window(cursor, limit))
        return ChangedDecisions(items=found.items, next=found.next, change=change)


@router.get("/api/projects/<project_id>/attention", summary="The decisions that wait for someone")
def decisions_needing_attention(project_id: UUID) -> Attention:
    with _reading_project(project_id) as (tx, access):
        return attention.of(tx, access)


@router.get("/api/decisions/<decision_id>", summary="One decision")
def get_decision(decision_id: UUID) -> Decision:
    with _reading(decision_id) as (tx, access):
        return decisions.get(tx, access, decision_id)


@router.get("/api/decisions/<decision_id>/history", summary="What came before and after it")
def decision_history(
    decision_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[Decision]:
    with _reading(decision_id) as (tx, access):
        return page_of(decisions.history(tx, access, decision_id), Window(cursor, limit))


@router.get("/api/decisions/<decision_id>/log", summary="Each of its steps, with the reason")
def log_of_decision(
    decision_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[LogItem]:
    with _reading(decision_id) as (tx, access):
        return page_of(decision_log.log(tx, access, decision_id), Window(cursor, limit))


@router.get("/api/decisions/<decision_id>/impact", summary="What rests on a decision")
def decision_impact(
    decision_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[Impact]:
    with _reading(decision_id) as (tx, access):
        return page_of(artifact_views.impact(tx, access, decision_id), Window(cursor, limit))


@router.get("/api/decisions/<decision_id>/resembling", summary="What it may be meant to replace")
def resembling_decisions(decision_id: UUID) -> Page[Decision]:
    return Page(items=[each.older for each in compare_decision(decision_id).pairs])


@router.get("/api/decisions/<decision_id>/comparison", summary="The earlier ones that bear on it")
def compare_decision(decision_id: UUID) -> Comparison:
    with _reading(decision_id) as (tx, access):
        decision = decisions.get(tx, access, decision_id)
    comparison.now(current().services.memory, access, decision_id)
    with current().reading() as tx:
        return conflicts.compared(tx, access, decision)


@router.get("/api/decisions/<decision_id>/dependants", summary="The decisions that rest on it")
def decision_dependants(
    decision_id: UUID, cursor: Cursor = None, limit: LimitOrAll = ALL
) -> Page[Dependant]:
    with _reading(decision_id) as (tx, access):
        return page_of(dependants.of(tx, access, decision_id), Window(cursor, limit))


@router.get("/api/projects/<project_id>/dependants", summary="Decisions that rest on a change")
def unanswered_dependants(
    project_id: UUID,
    after: Annotated[UUID | None, Query(description="Only after this decision's changes.")] = None,
    decision_id: Annotated[UUID | None, Query(description="Only this dependant.")] = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[Dependant]:
    with _reading_project(project_id) as (tx, access):
        return dependants.page_in(tx, access, Window(cursor, limit), after, decision_id)


@router.get("/api/projects/<project_id>/conflicts", summary="Decisions that may contradict")
def open_conflicts(
    project_id: UUID,
    older: Annotated[UUID | None, Query(description="Only where it is the older one.")] = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[Pair]:
    with _reading_project(project_id) as (tx, access):
        return conflicts.page_in(tx, access, Window(cursor, limit), older)


@router.get("/api/projects/<project_id>/reversals", summary="Changes and retractions, oldest first")
def list_reversals(
    project_id: UUID,
    since: Since = None,
    order: Literal["oldest", "newest"] = "oldest",
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[Reversal]:
    try:
        moment = moments.since(since) if since else None
    except ValueError as error:
        raise Invalid(f"since: {error}.") from None
    with _reading_project(project_id) as (tx, access):
        return reversals.page_since(
            tx, access, moment, Window(cursor, limit), newest_first=order == "newest"
        )


@router.post("/api/decisions/<decision_id>/retract", summary="Retract a decision")
def retract_decision(decision_id: UUID, body: Retraction) -> Decision:
    def retract(tx: Tx, actor: Actor, decision_id: UUID) -> Decision:
        if body.version is not None:
            require_seen(tx, actor.access, decision_id, body.version)
        return actions.retract(tx, actor, decision_id, body.reasoning, body.revisit_on)

    return _changed(retract, decision_id)


@router.post("/api/decisions/<decision_id>/keep", summary="Say that it still holds")
def keep_decision(decision_id: UUID, body: Keep) -> Decision:
    return _changed(actions.keep, decision_id, body)


@router.post("/api/decisions/<decision_id>/undo", summary="Take back its recording or retraction")
def undo_decision(decision_id: UUID, body: StepReason) -> Decision:
    return _changed(actions.undo, decision_id, body.reasoning)


@router.post("/api/decisions/<decision_id>/restore", summary="Put it back in force")
def restore_decision(decision_id: UUID, body: StepReason) -> Decision:
    return _changed(actions.restore, decision_id, body.reasoning)


@router.post("/api/decisions/<decision_id>/amend", summary="Reword a decision or its reason")
def amend_decision(decision_id: UUID, body: SeenAmendment) -> Decision:
    def amend(tx: Tx, actor: Actor, decision_id: UUID) -> Decision:
        require_seen(tx, actor.access, decision_id, body.version)
        return amendments.amend(tx, actor, decision_id, body)

    return _changed(amend, decision_id)


@router.post("/api/decisions/<decision_id>/replace", summary="Have it replace an earlier one")
def replace_decision(decision_id: UUID, body: Replacement) -> Decision:
    return _changed(actions.replace, decision_id, body.supersedes, body.reasoning)


@contextmanager
def _reading(decision_id: UUID) -> Iterator[tuple[Tx, Access]]:
    request = current()
    with request.reading() as tx:
        yield tx, decisions.access_to(tx, request.user_id, decision_id)


@contextmanager
def _reading_project(project_id: UUID) -> Iterator[tuple[Tx, Access]]:
    request = current()
    with request.reading() as tx:
        yield tx, access_to(tx, request.user_id, project_id)


def _changed(
    action: Callable[[Tx, Actor, UUID, *Given], Decision], decision_id: UUID, *given: *Given
) -> Decision:
    request = current()

    def change(tx: Tx) -> Decision:
        actor = Actor(decisions.access_to(tx, request.user_id, decision_id))
        return action(tx, actor, decision_id, *given)

    return request.once(Decision, change)
