"""What a command needs to be given."""

from datetime import date

from whyledger import moments, references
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


def day_in(text: str) -> date:
    try:
        return moments.ahead(text)
    except ValueError as error:
        raise Misused(f"{str(error)[0].upper()}{str(error)[1:]}.") from None


def named_decision(turn: Turn, text: str) -> tuple[Decision, str]:
    ref, rest = references.split("D", text)
    if ref is None:
        raise Misused("Name the decision by its reference, which `/decisions` shows.")
    return decisions.by_ref(turn.tx, turn.access, ref), rest
