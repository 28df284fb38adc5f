"""Why something was decided, in the PM's own recorded words."""

from collections.abc import Sequence
from datetime import UTC, datetime

from whyledger import references
from whyledger.agents.orchestrator.replies import Reply, joined, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.context.selection import query_for
from whyledger.ledger import decision_log, decisions, quotes
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import Text, phrase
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
        return saying(f"{nothing} `/decisions` lists what is.").shown_as(saying(nothing))
    related = saying("Also related:") + listed(found[1:]) if found[1:] else Reply()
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
        return saying(f"{decision.ref} was erased with its session, and its reason with it.")
    family = decisions.history(turn.tx, turn.access, decision.decision_id)
    facts = [_reason(decision), phrase("Decided on {}", _day(decision.decided_at))]
    if decision.rejected_options:
        facts.append(phrase("Turned down: {}", quotes.rejected_options(decision)))
    facts += [
        phrase("Replaced {} of {}: {}", old.ref, _day(old.decided_at), _with_reason(old))
        for old in reversed(family)
        if old.status == "superseded" and old.decided_at < decision.decided_at
    ]
    if decision.status != "active" and decision.ended_at:
        ended = _day(decision.ended_at)
        facts.append(phrase("No longer in force: {} on {}", decision.status, ended))
        facts += _why_it_ended(turn, decision)
        facts += [
            phrase("In force in its place, {}: {}", now.ref, _with_reason(now))
            for now in family
            if now.status == "active"
        ]
    heading = quoting("**{}** ({}): {}", decision.ref, decision.kind, quotes.summary(decision))
    return heading + joined((quoting("- {}", fact) for fact in facts), "\n")


def listed(found: Sequence[Decision]) -> Reply:
    return joined((quoting("- **{}**: {}", x.ref, quotes.summary(x, 300)) for x in found), "\n")


def _why_it_ended(turn: Turn, decision: Decision) -> list[Text]:
    last = decision_log.steps(turn.tx, turn.access, decision.decision_id)[-1]
    if last.action != decision.status or not last.reasoning:
        return []
    reason = quotes.excerpt(last.reasoning, decision.decision_id)
    return [phrase("Why it was {}: {}", decision.status, reason)]


def _with_reason(decision: Decision) -> Text:
    return phrase("{} ({})", quotes.summary(decision), _reason(decision))


def _reason(decision: Decision) -> Text:
    if decision.reasoning:
        return phrase("Why: {}", quotes.reasoning(decision))
    return phrase("No reason was given")


def _day(moment: datetime) -> str:
    return moment.astimezone(UTC).date().isoformat()
