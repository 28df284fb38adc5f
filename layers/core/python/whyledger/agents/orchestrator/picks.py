"""What a picked option does. It covers only what the PM saw when it was offered."""

from datetime import datetime
from uuid import UUID

from whyledger.agents.orchestrator.options import (
    ACTION,
    Action,
    GiveReason,
    KeepBoth,
    Restore,
    SearchOutside,
    Several,
    SkipReason,
)
from whyledger.agents.orchestrator.turn import Turn
from whyledger.errors import Conflict
from whyledger.ledger import decision_log, decisions, turns
from whyledger.ledger.decisions import Decision

_NAMING_A_DECISION = {"decision_id", "old_id", "supersedes"}


def action_of(turn: Turn, option_id: UUID) -> Action:
    with turn.services.db.autocommit() as tx:
        offered = turns.picked(tx, option_id).action
    # Research is slow, so the step's transaction must not begin before it.
    if offered and isinstance(action := ACTION.validate_python(offered), SearchOutside):
        return action
    picked = turns.picked(turn.tx, option_id)
    if picked.action is None:
        raise Conflict("That option rested on something that has been erased or forgotten since.")
    action = ACTION.validate_python(picked.action)
    if ref := outdated(turn, action, picked.offered_at):
        raise Conflict(f"{ref} has changed since this was offered.")
    return action


def outdated(turn: Turn, action: Action, offered_at: datetime) -> str | None:
    """The reference of a decision that it names, and that has changed since."""
    if isinstance(action, Several):
        steps = (each for each in action.actions if not _is_back_already(turn, each))
        return next(filter(None, (outdated(turn, each, offered_at) for each in steps)), None)
    named = list(filter(None, action.model_dump(include=_NAMING_A_DECISION).values()))
    named += action.old_ids if isinstance(action, KeepBoth) else []
    about_reason = isinstance(action, GiveReason | SkipReason)
    for decision in decisions.by_ids(turn.tx, turn.access, named) if named else []:
        if _has_changed(turn, decision, offered_at, about_reason=about_reason):
            return decision.ref
    return None


def _is_back_already(turn: Turn, action: Action) -> bool:
    """One that was restored by itself must not hold the others back."""
    if not isinstance(action, Restore):
        return False
    return decisions.get(turn.tx, turn.access, action.decision_id).status == "active"


def _has_changed(turn: Turn, decision: Decision, since: datetime, *, about_reason: bool) -> bool:
    """One that is back in force has not. Its reason matters only to an option about that."""
    steps = decision_log.steps(turn.tx, turn.access, decision.decision_id)
    before = [step for step in steps if step.timestamp <= since]
    if len(before) in (0, len(steps)):
        return not before
    moves = decision_log.moves(steps)
    was_in_force = [x for x in moves if x in before][-1].action in ("recorded", "restored")
    if moves[-1] not in before and not (was_in_force and decision.status == "active"):
        return True
    seen = decision_log.wordings(before)[-1]
    return seen.summary != decision.summary or (
        about_reason and seen.reasoning != decision.reasoning
    )
