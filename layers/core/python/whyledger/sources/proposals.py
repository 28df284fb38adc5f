"""Listing proposals. None counts until a person confirms it."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access
from whyledger.sources import proposal_rows
from whyledger.sources.inbox import Inbox, Proposal, Status


class Listed(Page[Proposal]):
    total: int = Field(description="On all pages.")


def access_to(tx: Tx, user_id: str, proposal_id: UUID) -> Access:
    return project_access(tx, user_id, proposal_rows.project_of(tx, proposal_id), "proposal")


def open_in(tx: Tx, access: Access) -> list[Proposal]:
    """Those that wait for a person, in the order in which they were found."""
    return Inbox.read(tx, access).having("open")


def list_in(
    tx: Tx,
    accesses: Sequence[Access],
    window: Window,
    status: Status = "open",
    source_id: UUID | None = None,
) -> Listed:
    inboxes = {
        each.proposal_id: inbox
        for inbox in (Inbox.read(tx, access) for access in accesses)
        for each in inbox.having(status)
        if source_id in (None, inbox.rows[each.proposal_id].source_id)
    }
    keys = proposal_rows.paged(tx, inboxes, window)
    items = [inboxes[key.proposal_id].compared(key.proposal_id) for key in keys.items]
    return Listed(items=items, next=keys.next, total=len(inboxes))
