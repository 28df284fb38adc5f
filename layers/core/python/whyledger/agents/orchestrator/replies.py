"""A reply: what is said, the options that are offered with it, and how many it may show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from whyledger.agents.orchestrator.options import Decline
from whyledger.ledger.choices import Choice, Offer
from whyledger.ledger.parts import CONTROLS, Text, join, markdown, phrase

MOST_BUTTONS = 4
"""In one reply, apart from the controls on listed items."""


@dataclass(frozen=True)
class Reply:
    said: Text = field(default_factory=Text)
    """Without its questions, which stay with their choices until the reply is `limited`."""
    choices: tuple[Choice, ...] = ()

    @property
    def text(self) -> str:
        return str(self.said)

    @property
    def asks(self) -> bool:
        return any(each.asked for each in self.choices)

    def __add__(self, other: "Reply") -> "Reply":
        return joined([self, other])

    def shown_as(self, other: "Reply") -> "Reply":
        """The page shows the other's words in place of these."""
        return replace(self, said=self.said.only("text") + other.said.only("page"))

    def left_to_card(self) -> "Reply":
        """For a part that a card on the page says, or offers."""
        choices = (
            replace(each, offers=[replace(offer, on_page=False) for offer in each.offers])
            for each in self.choices
        )
        return Reply(self.said.only("text"), tuple(choices))


def joined(replies: Iterable[Reply], between: str = "\n\n") -> Reply:
    replies = list(replies)
    choices = tuple(choice for each in replies for choice in each.choices)
    return Reply(join((each.said for each in replies), between), choices)


def saying(text: str) -> Reply:
    """Code's own Markdown, which quotes nothing."""
    return Reply(markdown(text))


def quoting(template: str, *values: object) -> Reply:
    """Anything but this turn's own words is given as a part from `ledger.quotes`."""
    return Reply(phrase(template, *values))


def offering(*offers: Offer) -> Reply:
    """Buttons that the PM may ignore, such as an undo."""
    return Reply(choices=(Choice(offers),) if offers else ())


def controls(*offers: Offer) -> Reply:
    """The buttons of the listed item before them. Their labels name it too."""
    return in_a_list(Choice(offers))


def in_a_list(choice: Choice) -> Reply:
    return Reply(markdown(CONTROLS).only("page"), (replace(choice, asked=None, listed=True),))


def question(asked: Reply, *offers: Offer) -> Reply:
    """More answers than a reply has buttons are a list."""
    listed = len(_needed(offers)) > MOST_BUTTONS
    return Reply(choices=(Choice(offers, asked.said, listed), *asked.choices))


def limited(reply: Reply, earlier: Reply | None = None, *, may_ask: bool = True) -> Reply:
    """The one rule: a reply shows at most one question and four buttons, and holds the rest back.

    `earlier` is the part of the same reply that has been through this already.
    """
    before = [each for each in earlier.choices if not each.held] if earlier else []
    room = MOST_BUTTONS - sum(len(each.offers) for each in before if not each.listed)
    may_ask &= not any(each.asked for each in before)
    optional = sum(len(x.offers) for x in reply.choices if not (x.asked or x.listed))
    said, placed = reply.said, {}
    for choice in sorted(reply.choices, key=lambda each: not each.asked):
        offers = choice.offers
        if choice.asked and not choice.listed and len(offers) + optional > room:
            offers = _needed(offers) if len(_needed(offers)) > 1 else offers
        size = 0 if choice.listed else len(offers)
        if size > room or (choice.asked and not may_ask):
            asked = choice.asked or markdown("This is still on offer:")
            placed[choice.choice_id] = replace(choice, asked=asked, held=True)
            continue
        room -= size
        placed[choice.choice_id] = replace(choice, offers=offers)
        if choice.asked:
            said, may_ask = join([said, choice.asked], "\n\n"), False
    choices = tuple(placed[each.choice_id] for each in reply.choices)
    if any(x.held for x in choices) and not (earlier and any(x.held for x in earlier.choices)):
        said = join([said, markdown("More waits for you in `/open`.")], "\n\n")
    return Reply(said, choices)


def _needed(offers: Sequence[Offer]) -> list[Offer]:
    """Not answering does the same as declining."""
    return [each for each in offers if not isinstance(each.action, Decline)]
