"""A decision's reasons, in the PM's own recorded words."""

from collections.abc import Iterator, Sequence

from whyledger.agents.orchestrator.replies import Reply, joined, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import links
from whyledger.answers.why import accounts
from whyledger.answers.why.answer import Explained
from whyledger.ledger import quotes
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import Text, phrase


def account_of(turn: Turn, decision: Decision) -> Reply:
    return account(accounts.explain(turn.tx, turn.access, decision), turn.user_id)


def account(decision: Explained, reader: str) -> Reply:
    if decision.status == "erased":
        return saying(f"{decision.ref} was erased with its session, and its reason with it.")
    standing = decision.kind if decision.status == "active" else _ending(decision)
    heading = quoting("**{}** ({}): {}", _ref(decision), standing, quotes.summary(decision))
    return heading + joined((quoting("- {}", fact) for fact in _facts(decision, reader)), "\n")


def outline(decision: Explained) -> Reply:
    """One item of a list: enough to tell whether it is the one that was meant."""
    standing = "" if decision.status == "active" else f" ({_ending(decision)})"
    facts = [*_why_it_ended(decision), _reason(decision), *_turned_down(decision)]
    facts += [phrase("Replaced {}: {}", _ref(x), quotes.summary(x)) for x in decision.earlier[:3]]
    heading = quoting("- **{}**{}: {}", _ref(decision), standing, quotes.summary(decision))
    return joined([heading, *(quoting("  - {}", fact) for fact in facts)], "\n")


def listed(found: Sequence[Decision]) -> Reply:
    return joined((quoting("- **{}**: {}", x.ref, quotes.summary(x, 300)) for x in found), "\n")


def _facts(decision: Explained, reader: str) -> Iterator[Text]:
    """Of one that has ended, that comes first."""
    own = decision.decision_id
    yield from _why_it_ended(decision)
    if decision.status != "active" and decision.ended_at:
        yield phrase(
            "No longer in force: {} on {}", _ending(decision), links.day(decision.ended_at)
        )
    if now := decision.in_its_place:
        yield phrase("In force in its place, {}: {}", _ref(now), _with_reason(now))
    for asked in decision.answers:
        yield phrase("It answers {}: {}", asked.ref, quotes.question(asked))
    yield _reason(decision)
    yield from _turned_down(decision)
    yield phrase("Decided on {}{}", links.day(decision.decided_at), _by_whom(decision, reader))
    for old in decision.earlier:
        yield phrase(
            "Replaced {} of {}: {}", _ref(old), links.day(old.decided_at), _with_reason(old)
        )
    for kept in decision.still_holds:
        beside = ", ".join(each.ref for each in kept.beside)
        said = f"Still holds despite {beside}, as of" if beside else "Put back in force on"
        reason = phrase(": {}", quotes.excerpt(kept.reasoning, own)) if kept.reasoning else ""
        yield phrase("{} {}{}", said, links.day(kept.at), reason)
    if decision.outcome:
        yield phrase("Outcome: {}", quotes.excerpt(decision.outcome, own))
    if decision.revisit_on:
        yield phrase("To be revisited on {}", decision.revisit_on)


def _by_whom(decision: Decision, reader: str) -> Text:
    if decision.decided_by:
        return phrase(" by {}", quotes.excerpt(decision.decided_by, decision.decision_id))
    who = "you" if decision.recorded_by == reader else decision.recorded_by_name
    return phrase(", recorded by {}", who)


def _why_it_ended(decision: Decision) -> list[Text]:
    """A replacement's reason is its successor's, and is shown with that."""
    if decision.status not in ("retracted", "undone"):
        return []
    if not decision.ended_because:
        return [phrase("It was {} with no reason given", _ending(decision))]
    return [phrase("Why it was {}: {}", _ending(decision), quotes.ended_because(decision))]


def _ending(decision: Decision) -> str:
    return "deferred" if decision.status == "retracted" and decision.revisit_on else decision.status


def _turned_down(decision: Decision) -> list[Text]:
    if not decision.rejected_options:
        return []
    return [phrase("Turned down: {}", quotes.rejected_options(decision))]


def _with_reason(decision: Decision) -> Text:
    return phrase("{} ({})", quotes.summary(decision), _reason(decision))


def _reason(decision: Decision) -> Text:
    if not decision.reasoning:
        return phrase("No reason was given")
    ended = decision.status in ("retracted", "undone")
    return phrase("Why it had been decided: {}" if ended else "Why: {}", quotes.reasoning(decision))


def _ref(decision: Decision) -> Text:
    return links.to_decision(phrase("{}", decision.ref), decision)
