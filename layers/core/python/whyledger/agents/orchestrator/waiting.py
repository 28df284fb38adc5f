"""The questions of this chat that are unanswered. Each can be asked again, with its buttons."""

from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from whyledger.agents.orchestrator import picks
from whyledger.agents.orchestrator.options import ACTION, Decline
from whyledger.agents.orchestrator.replies import Reply, in_a_list, joined, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.ledger import choices
from whyledger.ledger.choices import Choice, Offer, Unanswered
from whyledger.ledger.parts import Excerpt, Text, Words

MOST_LISTED = 5


def next_held(turn: Turn) -> Reply:
    """The latest question that the PM has not been shown."""
    held = [x for x in choices.unanswered(turn.tx, turn.session_id) if not x.was_shown]
    return Reply(choices=tuple(islice(_still_open(turn, held), 1)))


def listed(turn: Turn) -> Reply:
    """The latest ones, each with its buttons."""
    every = _still_open(turn, choices.unanswered(turn.tx, turn.session_id))
    found = list(islice(every, MOST_LISTED + 1))
    items = [Reply(each.asked or Text()) + in_a_list(each) for each in found[:MOST_LISTED]]
    more = saying("Earlier ones follow once these are answered." * len(found[MOST_LISTED:]))
    return saying("**Unanswered in this chat**") + joined(items) + more if items else Reply()


def _still_open(turn: Turn, found: list[Unanswered]) -> Iterator[Choice]:
    """Of a question that was asked again in the same terms, the latest."""
    latest: dict[str, Unanswered] = {}
    for each in found:
        if latest.setdefault(str([x.action for x in each.offers]), each) is not each:
            continue
        offers = [
            Offer(
                _quoted(offer.label, each.turn_id),
                action,
                sources=offer.source_ids | {each.turn_id},
            )
            for offer in each.offers
            if not picks.outdated(
                turn, action := ACTION.validate_python(offer.action), each.offered_at
            )
        ]
        if not all(isinstance(offer.action, Decline) for offer in offers):
            yield Choice(offers, _quoted(each.asked, each.turn_id), choice_id=each.choice_id)


def _quoted(text: Text, turn_id: UUID) -> Text:
    """The PM's words go when the turn in which they were typed is forgotten."""
    parts = (
        Excerpt(text=part.text, only=part.only, sources=frozenset([turn_id]))
        if isinstance(part, Words) and part.literal
        else part
        for part in text.parts
    )
    return Text(parts=tuple(parts))
