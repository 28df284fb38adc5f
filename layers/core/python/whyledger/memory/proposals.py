"""Decisions that a model found in somebody's words. None counts until the PM confirms it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound
from whyledger.ledger.decisions import Kind
from whyledger.limits import Summary, Text
from whyledger.memory import store
from whyledger.memory.items import Place
from whyledger.models.prompt_text import unquoted
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access
from whyledger.search import quotation, wording
from whyledger.search.items import Scope
from whyledger.search.store import ITEMS, OPEN_TO_USER

Status = Literal["open", "confirmed", "dismissed"]
FoundIn = Literal["import", "review", "edit"]


class Candidate(DeferredModel):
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


class Proposal(DeferredModel):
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


_SELECT = f"""SELECT p.*, r.project, s.speaker, coalesce(a.title, s.conversation) AS title
    FROM memory_proposals p JOIN {projects.NAMES} r USING (project_id)
        LEFT JOIN (SELECT item_id, speaker, conversation FROM {ITEMS} s) s ON item_id = turn_id
        LEFT JOIN (SELECT artifact_id, title FROM memory_documents) a USING (artifact_id)
    WHERE project_id = ANY(%(projects)s) AND {OPEN_TO_USER}"""


def access_to(tx: Tx, user_id: str, proposal_id: UUID) -> Access:
    sql = "SELECT project_id FROM memory_proposals WHERE proposal_id = %s"
    return project_access(tx, user_id, tx.value(sql, (proposal_id,)), "proposal")


def add(
    tx: Tx,
    place: Place,
    candidate: Candidate,
    found_in: FoundIn,
    *,
    turn_id: UUID | None = None,
    artifact_id: UUID | None = None,
    reason_turn_id: UUID | None = None,
) -> None:
    """Propose it, unless it was proposed before or the ledger has it."""
    proposal_id = wording.identity(
        place.project_id, turn_id or artifact_id, wording.plain(candidate.quote)
    )
    if store.forgotten(tx, place, [proposal_id]):
        return
    tx.run(
        f"""INSERT INTO memory_proposals (proposal_id, private_to, project_id, kind, summary,
                reasoning, quote, found_in, turn_id, reason_turn_id, artifact_id)
            SELECT %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s WHERE NOT EXISTS (
                SELECT FROM {store.JOINED} WHERE m.tier = 'L2' AND m.fingerprints && %s
                AND m.type IN ('decision', 'constraint') AND {store.HOLDS})
            ON CONFLICT DO NOTHING""",
        (proposal_id, place.private_to, place.project_id, candidate.kind, candidate.summary,
         candidate.reason_quote, candidate.quote, found_in, turn_id, reason_turn_id,
         artifact_id, [wording.fingerprint(place.project_id, candidate.summary)]),
    )  # fmt: skip


def get(tx: Tx, access: Access, proposal_id: UUID) -> Proposal:
    sql = f"{_SELECT} AND proposal_id = %(id)s"
    proposal = tx.first(Proposal, sql, Scope.of([access]).params | {"id": proposal_id})
    if proposal is None:
        raise NotFound("There is no such proposal.")
    return proposal


def list_in(
    tx: Tx, accesses: Sequence[Access], window: Window, status: Status = "open"
) -> Page[Proposal]:
    return page(
        tx,
        Proposal,
        f"{_SELECT} AND status = %(status)s",
        Scope.of(accesses).params | {"status": status},
        window,
        by=("created_at", "proposal_id"),
        newest_first=False,
    )


def lock_open(tx: Tx, access: Access, proposal_id: UUID) -> Proposal:
    """Lock the proposal's project, so that of two clicks one wins."""
    access.require("editor")
    projects.lock(tx, access.project_id)
    proposal = get(tx, access, proposal_id)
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
