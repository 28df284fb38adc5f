"""Proposed decisions, and recording a passage of a source."""

from typing import Annotated
from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from whyledger.actions import proposals as actions
from whyledger.actions import suggestions
from whyledger.actions.proposals import Confirmation, Edits, PassageDecision
from whyledger.answers import proposals
from whyledger.api.request import Cursor, Limit, ProjectName, current
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.deferred import DeferredModel
from whyledger.ledger.decisions import Decision
from whyledger.limits import Title
from whyledger.projects import projects
from whyledger.sources import sources
from whyledger.sources.inbox import Proposal, Status

router = Router()

AT_ONCE = 500


class NewSuggestion(suggestions.Suggestion):
    project: Title


class Selection(DeferredModel):
    ids: list[UUID] = Field(min_length=1, max_length=AT_ONCE, description="Of one project.")


class EditedSelection(Selection):
    edits: dict[UUID, Edits] = Field({}, description="By the proposal's id.")


@router.get("/api/proposals", summary="Decisions found in sources, for a person to confirm")
def list_proposals(
    project: ProjectName = None,
    source_id: Annotated[UUID | None, Query(description="Only those found in it.")] = None,
    status: Status = "open",
    cursor: Cursor = None,
    limit: Limit = 100,
) -> proposals.Listed:
    request = current()
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, project)
        return proposals.list_in(tx, accesses, Window(cursor, limit), status, source_id)


@router.post("/api/proposals", summary="Propose a decision to the editors", status_code=201)
def propose(body: NewSuggestion) -> Proposal:
    request = current()
    return request.once(
        Proposal,
        lambda tx: suggestions.suggest(tx, request.in_project(tx, body.project).access, body),
    )


@router.post("/api/proposals/confirm", summary="Record several: all or none, by their dates")
def confirm_proposals(body: EditedSelection) -> Page[Decision]:
    request = current()
    return request.once(
        Page[Decision],
        lambda tx: Page[Decision](
            items=actions.confirm_all(tx, request.user_id, body.ids, body.edits)
        ),
    )


@router.post("/api/proposals/dismiss", summary="Dismiss several: all or none")
def dismiss_proposals(body: Selection) -> Page[Proposal]:
    request = current()
    with request.transaction() as tx:
        return Page(items=actions.dismiss_all(tx, request.user_id, body.ids))


@router.post("/api/proposals/reopen", summary="Take back dismissals or confirmations")
def reopen_proposals(body: Selection) -> Page[Proposal]:
    request = current()
    with request.transaction() as tx:
        return Page(items=actions.reopen_all(tx, request.user_id, body.ids))


@router.put("/api/proposals/<proposal_id>", summary="Edit a proposal; null clears a field")
def edit_proposal(proposal_id: UUID, body: Edits) -> Proposal:
    request = current()
    with request.transaction() as tx:
        return actions.edit(tx, request.user_id, proposal_id, body)


@router.post(
    "/api/proposals/<proposal_id>/confirm", summary="Record a proposed decision", status_code=201
)
def confirm_proposal(proposal_id: UUID, body: Confirmation) -> Decision:
    request = current()
    return request.once(
        Decision, lambda tx: actions.confirm(tx, request.user_id, proposal_id, body)
    )


@router.post("/api/proposals/<proposal_id>/dismiss", summary="Dismiss a proposed decision")
def dismiss_proposal(proposal_id: UUID) -> Proposal:
    request = current()
    with request.transaction() as tx:
        return actions.dismiss(tx, request.user_id, proposal_id)


@router.post(
    "/api/sources/<source_id>/decisions", summary="Record a passage as a decision", status_code=201
)
def record_passage(source_id: UUID, body: PassageDecision) -> Decision:
    request = current()

    def record(tx: Tx) -> Decision:
        access = sources.access_to(tx, request.user_id, source_id)
        return actions.record_passage(tx, access, source_id, body)

    return request.once(Decision, record)
