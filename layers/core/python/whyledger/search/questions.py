"""What a question about a decision asks about, apart from its frame: "why did we pick …"."""

import re

from whyledger.search import words

FRAMES = (
    *("why did we choose this?", "why not?", "why don't we do that?", "why is it like this?"),
    *("why can't I do it?", "why is there no such feature?", "why was it dropped?"),
    *("what was the reason for that decision?", "how come users don't have it?"),
    *("why do we use it in the product?", "where did that number come from?"),
    "why don't we support it for customers?",
)
"""Questions about nothing. What their vectors share is no evidence for any decision."""

_DROPPING = frozenset(
    words.terms("drop retract withdraw defer postpone shelve abandon scrap cancel remove cut")
)
_FOR_REVERSALS = re.compile(
    r"\W*(?=which|what|where|have|did|any|list|show)(?:list|show)?(?P<before>.*?)\b"
    r"(?:reversals?|reversed|reverted|overturned|replaced|superseded|changed? (?:our|my) minds?"
    r"|did we (?:ever )?(?:reverse|revert|overturn|replace))\b"
    r"(?! (?:it|that|this|them)\b)(?: so far)?(?P<after>.*)",
    re.I | re.S,
)
_FRAME = frozenset(
    words.terms(
        """come behind rationale reasoning thinking happen remind tell explain know remember please
        agree settle opt prefer reject switch change instead rather exactly still originally"""
    )
)
_NUMBERS = dict(
    zip(
        words.terms(
            """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
            sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
            ninety hundred"""
        ),
        map(str, [*range(2, 20), *range(20, 101, 10)]),
        strict=True,
    )
)
_OTHER_SPELLING = _NUMBERS | {digits: word for word, digits in _NUMBERS.items()}
# A word with a capital, unless it begins a sentence, or a word with a digit.
_NAME_OR_FIGURE = re.compile(r"(?<=[\w,] )[a-z]?[A-ZÀ-Þ]\w+|\w*\d\w*")


def subject(question: str) -> list[str]:
    """The terms that say what is asked about. "Why did we drop it?" has none."""
    # Beside a telling word, `key_terms` leaves out every function word.
    telling = words.key_terms(f"reason {question}")
    return [x for x in telling if not (words.is_light(x) or x in _FRAME or x in _DROPPING)]


def terms(question: str) -> list[str]:
    """Those to search for: the frame's own words count only if there are no others."""
    return subject(question) or words.key_terms(question)


def is_about_dropping(question: str) -> bool:
    return not _DROPPING.isdisjoint(words.terms(question))


def asks_for_reversals(question: str) -> bool:
    """As "which decisions did we reverse, and why?" does. It names no decision."""
    found = _FOR_REVERSALS.match(question)
    return bool(found and not subject(found["before"] + found["after"]))


def names(question: str) -> set[str]:
    return set(words.terms(" ".join(_NAME_OR_FIGURE.findall(question))))


def spellings(term: str) -> list[str]:
    """A number may be written out or in digits."""
    return [term, _OTHER_SPELLING[term]] if term in _OTHER_SPELLING else [term]
