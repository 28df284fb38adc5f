"""Listing proposals. None counts until a person confirms it."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from whyledger.answers import resemblance
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.ledger import scopes
from whyledger.ledger.statements import Statement
from whyledger.projects.access import Access
from whyledger.sources import proposal_rows
from whyledger.sources.inbox import Inbox, Proposal, Status

_COMPARED = 5


class Listed(Page[Proposal]):
    total: int = Field(description="On all pages.")


def open_in(tx: Tx, access: Access) -> list[Proposal]:
    """Those that wait for a person, in the order in which they were found."""
    return Inbox.waiting(tx, access).having("open")


def list_in(
    tx: Tx,
    accesses: Sequence[Access],
    window: Window,
    status: Status = "open",
    source_id: UUID | None = None,
) -> Listed:
    read = Inbox.waiting if status in ("open", "skipped") else Inbox.read
    inboxes = {
        each.proposal_id: inbox
        for inbox in (read(tx, access) for access in accesses)
        for each in inbox.having(status)
        if source_id in (None, inbox.rows[each.proposal_id].source_id)
    }
    keys = proposal_rows.paged(tx, inboxes, window)
    items = [compared(inboxes[key.proposal_id], key.proposal_id) for key in keys.items]
    return Listed(items=items, next=keys.next, total=len(inboxes))


def compared(inbox: Inbox, proposal_id: UUID) -> Proposal:
    """With what it would be in conflict with, once both were confirmed."""
    proposal = inbox.get(proposal_id)
    if proposal.status == "open" and not (proposal.replaces or proposal.resembles):
        own = _statement(proposal_id, proposal.summary, proposal.scope)
        source_id = inbox.rows[proposal_id].source_id
        alike = (
            each
            for each in inbox.sharing_words(proposal.summary, _COMPARED)
            if each.type == "decision" or inbox.rows[each.id].source_id != source_id
            if each.id != proposal_id
            if resemblance.is_alike(own, _statement(each.id, each.summary))
        )
        proposal.resembles = next(alike, None)
    return proposal


def _statement(key: UUID, summary: str, scope: str | None = None) -> Statement:
    return Statement(key, 0, "active", summary, 1, 0, scope or scopes.GENERAL, [], [])
