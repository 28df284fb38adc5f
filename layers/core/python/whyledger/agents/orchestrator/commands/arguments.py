"""What a command needs to be given."""

from whyledger import references
from whyledger.agents.orchestrator.turn import Turn
from whyledger.errors import Invalid
from whyledger.ledger import decisions
from whyledger.ledger.decisions import Decision


class Misused(Invalid):
    """The reply adds how the command is written."""


def needed(text: str, what: str) -> str:
    if not text:
        raise Misused(f"Say {what}.")
    return text


def named_decision(turn: Turn, text: str) -> tuple[Decision, str]:
    ref, rest = references.split("D", text)
    if ref is None:
        raise Misused("Name the decision by its reference, which `/decisions` shows.")
    return decisions.by_ref(turn.tx, turn.access, ref), rest
