"""Whether a source that was edited still says what was taken from an earlier version."""

from collections.abc import Iterable

from whyledger.search.clauses import words_in
from whyledger.search.words import key_terms, terms


def still_said(statement: str, was: str, now: Iterable[str]) -> bool:
    """One of the passages `now` has the words that the statement took from `was`, in that sense."""
    taken = set(key_terms(statement)) & set(terms(was))
    return any(taken <= set(terms(text)) and _negations(text) == _negations(was) for text in now)


def _negations(text: str) -> int:
    return sum(word.negates for word in words_in(text))
