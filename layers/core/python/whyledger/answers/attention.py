"""Which decisions wait for the PM, by reference alone, so that a list can mark and filter them."""

from collections.abc import Iterable

from pydantic import Field

from whyledger import moments
from whyledger.answers import conflicts, dependants
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions
from whyledger.projects.access import Access


class Attention(DeferredModel):
    conflict: list[str] = Field(description="Both sides of each open conflict.")
    dependant: list[str] = Field(description="Those that rest on a change.")
    revisit: list[str] = Field(description="Those whose day has come.")


def of(tx: Tx, access: Access) -> Attention:
    due = decisions.to_revisit(tx, access, moments.current_day())
    return Attention(
        conflict=_once(y.ref for x in conflicts.in_brief(tx, access) for y in (x.newer, x.older)),
        dependant=_once(each.decision.ref for each in dependants.in_brief(tx, access)),
        revisit=[each.ref for each in due],
    )


def _once(refs: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(refs))
