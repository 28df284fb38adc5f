"""The changes and retractions that stand, each with both reasons and the tickets it touched."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import basis, store
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window
from whyledger.deferred import DeferredModel
from whyledger.ledger import decision_log, decisions, project_ledger
from whyledger.ledger.decisions import Decision
from whyledger.projects.access import Access
from whyledger.publishing import publications
from whyledger.publishing.publications import Publication


class Reversal(DeferredModel):
    at: datetime
    by: str = Field(description="Who recorded it. `new.decided_by` may name who decided.")
    by_name: str
    old: Decision
    new: Decision | None = Field(description="Null for a retraction or a deferral.")
    reasoning: str | None = Field(description="Why it was reversed. `old` has its own reason.")
    publications: list[Publication] = Field(description="The pages and issues that rested on it.")


def since(tx: Tx, access: Access, moment: datetime | None = None) -> list[Reversal]:
    """Oldest first. One that was taken back is only in its decision's log."""
    return _told(tx, access, decisions.reversed_since(tx, access, moment))


def latest(
    tx: Tx, access: Access, moment: datetime | None, most: int
) -> tuple[list[Reversal], int]:
    """The last of those, and how many came before them."""
    ended = decisions.reversed_since(tx, access, moment)
    return _told(tx, access, ended[-most:]), len(ended[:-most])


def page_since(
    tx: Tx, access: Access, moment: datetime | None, window: Window, *, newest_first: bool = False
) -> Page[Reversal]:
    found = decisions.page_reversed_since(tx, access, moment, window, newest_first=newest_first)
    return Page(items=_told(tx, access, found.items), next=found.next)


def _told(tx: Tx, access: Access, ended: Sequence[Decision]) -> list[Reversal]:
    ids = [each.decision_id for each in ended]
    taken = decision_log.moves(project_ledger.steps_of(tx, access, ids))
    endings = {step.subject_id: step for step in taken}
    later = decisions.by_ids(tx, access, [x.superseded_by for x in ended if x.superseded_by])
    successors: dict[UUID | None, Decision] = {each.decision_id: each for each in later}
    return [
        Reversal(
            at=endings[old.decision_id].effective_at,
            by=endings[old.decision_id].acted_by,
            by_name=endings[old.decision_id].acted_by_name,
            old=old,
            new=successors.get(old.superseded_by),
            reasoning=old.ended_because,
            publications=_touched(tx, access, old.decision_id),
        )
        for old in ended
    ]


def _touched(tx: Tx, access: Access, decision_id: UUID) -> list[Publication]:
    """Earlier versions count, so that a ticket stays listed once it has been brought up to date."""
    ties = basis.tied_to(tx, access, decision_id).values()
    if not ties:
        return []
    resting = store.by_ids(tx, access, {tie.artifact_id for tie in ties})
    rows = [each for each in resting if each.artifact_type != "decision_log"]  # it names them all
    return [
        Publication(**vars(item))
        for item in publications.live(tx, rows)
        if item.external_id
        and any(
            tie.artifact_id == item.artifact_id and (not tie.cited or item.item_id in tie.item_ids)
            for tie in ties
            if tie.version <= (item.live_version or tie.version)
        )
    ]
