"""Decisions that a model found in somebody's words. None counts until the PM confirms it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.errors import Conflict, NotFound
from whyledger.ledger.decisions import Kind
from whyledger.limits import Summary, Text
from whyledger.memory import store
from whyledger.models.prompt_text import unquoted
from whyledger.projects import projects
from whyledger.search import quotation, wording

Status = Literal["open", "confirmed", "dismissed"]
FoundIn = Literal["import", "review", "edit"]


class Candidate(BaseModel):
    """A decision or constraint that the text says was settled."""

    kind: Kind = "decision"
    summary: Summary = Field(description="What was settled, as one sentence that stands alone.")
    quote: Summary = Field(description="The words that settle it, copied exactly.")
    reason_quote: Text | None = Field(
        default=None, description="The words that give its reason, copied exactly; else null."
    )

    def checked(self, text: str, nearby: Sequence[str] = ()) -> "Candidate | None":
        """None unless `text` holds the quotation. A reason that nobody gave is dropped."""
        quote, reason = unquoted(self.quote), unquoted(self.reason_quote or "").strip()
        if not quotation.is_quoted(quote, text) or quotation.contradicts(self.summary, quote):
            return None
        given = any(quotation.is_quoted(reason, each) for each in (text, *nearby))
        return Candidate.model_construct(
            kind=self.kind,
            summary=unquoted(self.summary),
            quote=quote,
            reason_quote=reason if given else None,
        )


class Proposal(BaseModel):
    proposal_id: UUID
    project_id: UUID
    project: str
    kind: Kind
    summary: str
    reasoning: str | None
    quote: str
    found_in: FoundIn
    title: str = Field(description="The conversation or artifact that it was found in.")
    speaker: str | None
    turn_id: UUID | None
    artifact_id: UUID | None
    status: Status
    decision_id: UUID | None
    created_at: datetime


_SELECT = """SELECT p.*, r.name AS project, s.speaker, coalesce(a.title, s.conversation) AS title
    FROM memory_proposals p JOIN (SELECT project_id, name FROM projects) r USING (project_id)
        LEFT JOIN (SELECT item_id, speaker, conversation FROM search_items) s ON item_id = turn_id
        LEFT JOIN (SELECT artifact_id, title FROM artifacts) a USING (artifact_id)
    WHERE user_id = %(user)s"""


def add(
    tx: Tx,
    user_id: str,
    project_id: UUID,
    candidate: Candidate,
    found_in: FoundIn,
    *,
    turn_id: UUID | None = None,
    artifact_id: UUID | None = None,
    reason_turn_id: UUID | None = None,
) -> None:
    """Propose it, unless it was proposed before or the ledger has it."""
    proposal_id = wording.identity(
        project_id, turn_id or artifact_id, wording.plain(candidate.quote)
    )
    if store.buried(tx, [proposal_id]):
        return
    tx.run(
        f"""INSERT INTO memory_proposals (proposal_id, user_id, project_id, kind, summary,
                reasoning, quote, found_in, turn_id, reason_turn_id, artifact_id)
            SELECT %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s WHERE NOT EXISTS (
                SELECT FROM {store.JOINED} WHERE m.tier = 'L2' AND m.fingerprints && %s
                AND m.type IN ('decision', 'constraint') AND {store.HOLDS})
            ON CONFLICT DO NOTHING""",
        (proposal_id, user_id, project_id, candidate.kind, candidate.summary,
         candidate.reason_quote, candidate.quote, found_in, turn_id, reason_turn_id,
         artifact_id, [wording.fingerprint(project_id, candidate.summary)]),
    )  # fmt: skip


def get(tx: Tx, user_id: str, proposal_id: UUID) -> Proposal:
    sql = f"{_SELECT} AND proposal_id = %(id)s"
    proposal = tx.first(Proposal, sql, {"user": user_id, "id": proposal_id})
    if proposal is None:
        raise NotFound("There is no such proposal.")
    return proposal


def list_for(
    tx: Tx, user_id: str, window: Window, *, project: str | None = None, status: Status = "open"
) -> Page[Proposal]:
    within = [each.project_id for each in projects.selected(tx, user_id, project)]
    return page(
        tx,
        Proposal,
        f"{_SELECT} AND project_id = ANY(%(projects)s) AND status = %(status)s",
        {"user": user_id, "status": status, "projects": within},
        window,
        by=("created_at", "proposal_id"),
        newest_first=False,
    )


def lock_open(tx: Tx, user_id: str, proposal_id: UUID) -> Proposal:
    """Lock the proposal's project, so that of two clicks one wins."""
    projects.lock(tx, get(tx, user_id, proposal_id).project_id)
    proposal = get(tx, user_id, proposal_id)
    if proposal.status != "open":
        raise Conflict(f"This proposal has been {proposal.status} already.")
    return proposal


def settle(tx: Tx, proposal: Proposal, decision_id: UUID | None) -> Proposal:
    """Mark it confirmed as that decision, or with none dismissed."""
    settled = {"status": "confirmed" if decision_id else "dismissed", "decision_id": decision_id}
    tx.run(
        """UPDATE memory_proposals SET status = %(status)s, decision_id = %(decision_id)s
           WHERE proposal_id = %(id)s""",
        {**settled, "id": proposal.proposal_id},
    )
    return proposal.model_copy(update=settled)
