"""Why something was decided, in the PM's own recorded words."""

from collections.abc import Sequence
from datetime import UTC, datetime

from whyledger import references
from whyledger.agents.orchestrator.replies import Reply, joined, quoting
from whyledger.agents.orchestrator.syntax import shortened
from whyledger.agents.orchestrator.turn import Turn
from whyledger.context.selection import query_for
from whyledger.ledger import decisions
from whyledger.ledger.decisions import Decision, DecisionRef
from whyledger.search.words import key_terms, terms


def why(turn: Turn, asked: str) -> Reply:
    """By reference, or by words."""
    leading, _ = references.split("D", asked, optional=True)
    if ref := leading or next(iter(references.find("D", asked)), None):
        return account_of(turn, decisions.by_ref(turn.tx, turn.access, ref))
    found = turn.memory.decisions_about(query_for(asked), limit=3)
    found = _with_retracted(turn, asked, found)
    if not found:
        nothing = "Nothing is recorded about that in this project."
        return Reply(f"{nothing} `/decisions` lists what is.").shown_as(nothing)
    related = Reply("Also related:") + listed(found[1:]) if found[1:] else Reply()
    return account_of(turn, found[0]) + related


def _with_retracted(turn: Turn, asked: str, in_force: list[Decision]) -> list[Decision]:
    """Memory finds only what is in force, but a retracted decision had its reason too."""
    wanted = set(key_terms(query_for(asked)))

    def shared(decision: Decision) -> int:
        return len(wanted.intersection(terms(decision.summary)))

    best = max(decisions.retracted(turn.tx, turn.access), key=shared, default=None)
    to_beat = max([len(wanted) / 3, *map(shared, in_force)])
    return [best, *in_force] if best and shared(best) > to_beat else in_force


def account_of(turn: Turn, decision: Decision) -> Reply:
    if decision.status == "erased":
        return Reply(f"{decision.ref} was erased with its session, and its reason with it.")
    family = decisions.history(turn.tx, turn.access, decision.decision_id)
    facts = [_reason(decision), f"Decided on {_day(decision.decided_at)}"]
    if decision.rejected_options:
        facts.append(f"Turned down: {'; '.join(decision.rejected_options)}")
    facts += [
        f"Replaced {old.ref} of {_day(old.decided_at)}: {old.summary} ({_reason(old)})"
        for old in reversed(family)
        if old.status == "superseded" and old.decided_at < decision.decided_at
    ]
    if decision.status != "active" and decision.ended_at:
        facts.append(f"No longer in force: {decision.status} on {_day(decision.ended_at)}")
        facts += [
            f"In force in its place, {now.ref}: {now.summary} ({_reason(now)})"
            for now in family
            if now.status == "active"
        ]
    heading = quoting("**{}** ({}): {}", decision.ref, decision.kind, decision.summary)
    return heading + joined((quoting("- {}", fact) for fact in facts), "\n")


def listed(found: Sequence[DecisionRef]) -> Reply:
    return joined((quoting("- **{}**: {}", x.ref, shortened(x.summary, 300)) for x in found), "\n")


def _reason(decision: Decision) -> str:
    return f"Why: {decision.reasoning}" if decision.reasoning else "No reason was given"


def _day(moment: datetime) -> str:
    return moment.astimezone(UTC).date().isoformat()
