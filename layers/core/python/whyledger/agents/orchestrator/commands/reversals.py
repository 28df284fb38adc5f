"""`/reversals`: what was changed or retracted, with both reasons, who, when and the tickets."""

from whyledger import moments
from whyledger.agents.orchestrator.commands.arguments import Misused
from whyledger.agents.orchestrator.replies import Reply, joined, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import links
from whyledger.answers import reversals
from whyledger.answers.reversals import Reversal
from whyledger.ledger import quotes
from whyledger.ledger.parts import Text, join, phrase

MOST_LISTED = 20


def since(turn: Turn, text: str) -> Reply:
    try:
        moment = moments.since(text) if text else None
    except ValueError as error:
        raise Misused(f"For SINCE, {error}.") from None
    when = f" since {moments.day_of(moment)}" if moment else ""
    found, earlier = reversals.latest(turn.tx, turn.access, moment, MOST_LISTED)
    if not found:
        return saying(f"No decision has been changed or retracted{when}.")
    said = saying(f"Reversed{when}, newest first:") + joined(map(_told, reversed(found)), "\n")
    if earlier:
        said += saying(f"{earlier:,} earlier ones are on the page, under Decisions.")
    return said


def _told(each: Reversal) -> Reply:
    old, new = each.old, each.new
    how = f"deferred until {old.revisit_on}" if old.revisit_on else "retracted"
    decider = quotes.excerpt(new.decided_by, new.decision_id) if new and new.decided_by else None
    lines = [
        phrase("Was: {}", quotes.summary(old)),
        phrase("Why then: {}", quotes.reasoning(old) if old.reasoning else "no reason was given"),
    ]
    if new:
        lines.append(phrase("Became: {}", quotes.summary(new) if new.summary else "erased"))
    reason = quotes.ended_because(old) if each.reasoning else "no reason was given"
    lines.append(phrase("Why it changed: {}", reason))
    if each.publications:
        lines.append(phrase("Touched: {}", _tickets(each)))
    heading = quoting(
        "- **{}** was {} on {}, by {}",
        old.ref,
        f"replaced by {new.ref}" if new else how,
        links.day(each.at),
        decider or each.by_name,
    )
    return joined([heading, *(quoting("  - {}", line) for line in lines)], "\n")


def _tickets(each: Reversal) -> Text:
    names = (
        f"Confluence page {x.external_id}" if x.kind == "page" else x.external_id
        for x in each.publications
    )
    return join((phrase("{}", name) for name in names), ", ")
