"""Which turns and decisions a message is given, most important first, and why."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from whyledger import references
from whyledger.context.history import PastTurn
from whyledger.context.tuning import Tuning
from whyledger.ledger.decisions import DecisionRef
from whyledger.search.words import key_terms

QUERY_CHARS = 2_000
FOLLOW_UP_TERMS = 3
"""A message with fewer telling words than this leans on the one before it."""
UNEASY_TONES = ("frustrated", "confused")
UNEASY_TURNS = 2


def refs_in(text: str) -> set[str]:
    return {*references.find("D", text, loosely=True), *references.find("Q", text, loosely=True)}


def query_for(message: str, previous: str = "") -> str:
    """What to search for. The point of a long message is usually at one of its ends."""
    if len(message) > QUERY_CHARS:
        return f"{message[: QUERY_CHARS // 2]} {message[-QUERY_CHARS // 2 :]}"
    if len(key_terms(message)) < FOLLOW_UP_TERMS:
        return f"{message} {previous[:200]}".strip()
    return message


def turns_for(
    message: str,
    active: Sequence[PastTurn],
    pinned: Sequence[PastTurn],
    matching: Sequence[PastTurn],
    tuning: Tuning,
) -> list[tuple[PastTurn, str]]:
    """The last turns, then the relevant ones. `matching` is what this turn's search found."""
    newest_first = active[::-1]
    chosen = {each.turn_number: (each, "recent") for each in newest_first[: tuning.recent_turns]}
    most = len(chosen) + tuning.relevant_turns
    for turn, why in _relevant(message, newest_first, pinned, matching):
        if len(chosen) < most:
            chosen.setdefault(turn.turn_number, (turn, why))
    return list(chosen.values())


def _relevant(
    message: str,
    newest_first: Sequence[PastTurn],
    pinned: Sequence[PastTurn],
    matching: Sequence[PastTurn],
) -> Iterator[tuple[PastTurn, str]]:
    for turn in pinned:
        yield turn, "pinned as urgent"
    if refs := refs_in(message):
        naming = [each for each in newest_first if refs & refs_in(f"{each.text} {each.answer}")]
        for turn in naming[-2:]:
            yield turn, "the message refers to it"
    for turn in matching:
        yield turn, "matches the message"
    topics = next((set(each.topics) for each in newest_first if each.topics), set())
    for turn in newest_first:
        if topics.intersection(turn.topics or ()):
            yield turn, "on the same topic"
    for turn in [each for each in newest_first if each.tone in UNEASY_TONES][:UNEASY_TURNS]:
        yield turn, "shows the PM's mood"


def decisions_about(
    query: str, in_force: Sequence[DecisionRef], named: set[str], found: Mapping[str, float]
) -> list[DecisionRef]:
    """Those that are named, that share rare words with the query, or that the search found."""
    wanted = frozenset(key_terms(query))
    shared = [wanted & _terms(each.summary) for each in in_force]
    spread = Counter(term for terms in shared for term in terms)
    weight = {term: math.log(1 + len(in_force) / count) for term, count in spread.items()}
    whole = sum(weight.values()) or 1
    scores = [
        10 * (each.ref in named) + sum(weight[t] for t in terms) / whole + found.get(each.ref, 0)
        for each, terms in zip(in_force, shared, strict=True)
    ]
    best = sorted(range(len(scores)), key=lambda at: (-scores[at], -at))
    return [in_force[at] for at in best if scores[at]]


def from_both_ends(in_order: Sequence[DecisionRef]) -> list[DecisionRef]:
    """The newest are fresh in the PM's mind, and the oldest are what the rest was built on."""
    last = len(in_order) - 1
    return [in_order[at] for at in sorted(range(last, -1, -1), key=lambda at: min(at, last - at))]


@lru_cache(maxsize=20_000)
def _terms(summary: str) -> frozenset[str]:
    return frozenset(key_terms(summary))
