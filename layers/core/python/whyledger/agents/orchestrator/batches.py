"""Several actions behind one button."""

from collections.abc import Callable

from whyledger.actions import decisions as actions
from whyledger.agents.orchestrator import decision_replies, reasons
from whyledger.agents.orchestrator.options import (
    Action,
    Draft,
    GiveReason,
    Record,
    Restore,
    Revise,
    Several,
    UndoAll,
)
from whyledger.agents.orchestrator.replies import Reply, joined, offering, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.ledger import decisions
from whyledger.ledger.choices import Offer


def run(turn: Turn, several: Several, carry_out: Callable[[Turn, Action], Reply]) -> Reply:
    """All or none. A writer starts last, so that it works from the decisions as they then stand."""
    steps = several.actions
    turn.revising |= {each.artifact_id for each in steps if isinstance(each, Revise)}
    recorded = [decision_replies.write(turn, each) for each in steps if isinstance(each, Record)]
    reply = decision_replies.receipt(turn, recorded, with_undo=True)
    others = [each for each in steps if not isinstance(each, Record)]
    others.sort(key=lambda each: isinstance(each, Draft | Revise))
    return reply + joined(carry_out(turn, each) for each in others)


def undo(turn: Turn, action: UndoAll) -> Reply:
    """What has changed since is left as it is, and named."""
    undone, left, reply = [], [], Reply()
    ids = [*action.versions, *action.reasons]
    for decision in decisions.by_ids(turn.tx, turn.access, ids):
        own = decision.decision_id
        seen = action.versions.get(own) or action.reasons[own]
        if decision.status == "undone":
            continue
        if decision.status != "active" or decision.version != seen:
            left.append(decision.ref)
        elif own in action.versions:
            undone.append(actions.withdraw(turn.tx, turn.actor(), own))
        else:
            reply += decision_replies.give_reason(turn, GiveReason(decision_id=own, reasoning=""))
    if undone:
        back = Several(actions=[Restore(decision_id=each.decision_id) for each in undone])
        reply = saying("Undid:") + reasons.listed(undone) + reply
        reply += joined(decision_replies.consequences(turn, x.decision_id) for x in undone)
        reply += offering(Offer("Put them back in force", back))
    if left:
        reply += saying(f"Changed since, and so not undone: {', '.join(left)}.")
    return reply if reply.text else saying("They are undone already.")
