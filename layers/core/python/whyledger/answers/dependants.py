"""The decisions that rest on another, and those of them that the PM must look at after a change."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.ledger import decisions, links
from whyledger.ledger.decisions import Decision, DecisionRef
from whyledger.projects.access import Access


class Dependant(Decision):
    link: Literal["recorded", "suggested"]
    rests_on: DecisionRef
    unanswered: bool = Field(description="That one has changed, and this was not kept since.")
    changed_in: int = Field(description="Rises when that one, or what replaced it, changes again.")


def of(tx: Tx, access: Access, decision_id: UUID) -> list[Dependant]:
    return [each for each in _all(tx, access) if each.rests_on.decision_id == decision_id]


def unanswered(tx: Tx, access: Access) -> list[Dependant]:
    """A decision that rests on two changed ones is listed for each."""
    return [each for each in _all(tx, access) if each.unanswered]


def _all(tx: Tx, access: Access) -> list[Dependant]:
    states = links.states_of(tx, access)
    found = []
    for link in links.in_project(tx, access):
        if link.is_recorded and states[link.decision_id].status == "active":
            later = links.chain(states, link.other_id)
            found.append(
                Dependant(
                    **vars(decisions.get(tx, access, link.decision_id)),
                    link="recorded",
                    rests_on=DecisionRef(**vars(decisions.get(tx, access, link.target(states)))),
                    unanswered=later[-1].mark not in link.seen,
                    changed_in=max(each.changed_in for each in later),
                )
            )
    return found
