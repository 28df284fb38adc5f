"""Pairs of decisions in force of which the later may have been meant to replace the earlier."""

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, links
from whyledger.ledger.decisions import Decision
from whyledger.projects.access import Access
from whyledger.search.words import worded_alike


class Pair(DeferredModel):
    newer: Decision
    older: Decision
    turned_down: str | None = Field(
        None, description="The option that the older one rejected, if the newer one decides it."
    )


def open_in(tx: Tx, access: Access) -> list[Pair]:
    """Until one replaces the other, one goes, or the PM keeps both."""
    held = decisions.in_force(tx, access)
    kept = [{x.decision_id, x.other_id} for x in links.in_project(tx, access) if x.kept_both]
    return [
        Pair(newer=newer, older=older)
        for place, newer in enumerate(held)
        for older in held[max(0, place - 20) : place]
        if worded_alike(newer.summary, older.summary)
        and {newer.decision_id, older.decision_id} not in kept
    ]
