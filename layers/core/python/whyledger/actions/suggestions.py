"""A member proposes a decision, for an editor to confirm."""

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.limits import Summary, Text
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.search import wording
from whyledger.sources import proposal_rows
from whyledger.sources.inbox import Inbox, Proposal
from whyledger.sources.proposal_rows import NewProposal


class Suggestion(DeferredModel):
    summary: Summary
    reasoning: Text | None = None


def suggest(tx: Tx, access: Access, new: Suggestion) -> Proposal:
    """The same words again give the same proposal, so none changes after someone has read it.

    They bring back one that the member took back, but not one that an editor dismissed.
    """
    access.require("reviewer")
    projects.lock(tx, access.project_id)
    reasoning = (new.reasoning or "").strip() or None
    words = wording.plain(new.summary), wording.plain(reasoning or "")
    proposal_id = wording.identity(access.project_id, "member", access.user_id, *words)
    if not proposal_rows.project_of(tx, proposal_id):
        found = NewProposal(
            proposal_id=proposal_id,
            found_in="suggestion",
            found_by="member",
            proposed_by=access.user_id,
            summary=new.summary,
            quote=new.summary,
            reasoning=reasoning,
        )
        proposal_rows.save(tx, access, [found])
    inbox = Inbox.read(tx, access)
    if inbox.get(proposal_id).dismissed_by == access.user_id:
        proposal_rows.settle(tx, [proposal_id], "open")
        inbox = Inbox.read(tx, access)
    return inbox.get(proposal_id)
