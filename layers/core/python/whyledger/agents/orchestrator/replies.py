"""A reply: what is said, and the options that are offered with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from whyledger.ledger.parts import Text, join, markdown, phrase
from whyledger.ledger.queue import Choice


@dataclass(frozen=True)
class Reply:
    said: Text = field(default_factory=Text)
    choices: tuple[Choice, ...] = ()

    @property
    def text(self) -> str:
        return str(self.said)

    def __add__(self, other: "Reply") -> "Reply":
        return joined([self, other])

    def shown_as(self, other: "Reply") -> "Reply":
        """The page shows the other's words in place of these."""
        return replace(self, said=self.said.only("text") + other.said.only("page"))

    def left_to_card(self) -> "Reply":
        """For a part that the card of a new decision says, or offers."""
        choices = ([replace(offer, on_page=False) for offer in each] for each in self.choices)
        return Reply(self.said.only("text"), tuple(choices))


def joined(replies: Iterable[Reply], between: str = "\n\n") -> Reply:
    replies = list(replies)
    choices = tuple(choice for each in replies for choice in each.choices)
    return Reply(join((each.said for each in replies), between), choices)


def saying(text: str, *choices: Choice) -> Reply:
    """Code's own Markdown, which quotes nothing."""
    return Reply(markdown(text), choices)


def quoting(template: str, *values: object) -> Reply:
    """Anything but this turn's own words is given as a part from `ledger.quotes`."""
    return Reply(phrase(template, *values))


def offering(*choices: Choice) -> Reply:
    return Reply(choices=choices)
