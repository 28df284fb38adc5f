"""Rules for suggesting that a decision rests on another, because it names the same thing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import lru_cache

from whyledger import references
from whyledger.answers import resemblance, topics
from whyledger.ledger.statements import Recorded, Statements

# A word that is no name says little once more decisions than this have it.
_RARE = 4
_NAME, _REFERENCE, _IN_REASON = 3, 1000.0, 0.7


class Mentions:
    """Which of a project's decisions in force have each word."""

    def __init__(self, every: Statements) -> None:
        self._in_force = len(every.index(_status)["active"])
        self._ever_in_summary = every.index(_ever_in_summary)
        self._in_summary = every.index(_in_summary)
        self._in_reason = every.index(_in_reason)
        self._citing = every.index(_cited)
        self._naming = every.index(_names)

    def of(self, old: Recorded, later: Sequence[str]) -> Iterator[Recorded]:
        """Best first, those that name what `old` names and the `later` wordings no longer do."""
        topic, gone = topics.of(old.summary), _gone(old.summary, *later)
        named = {term for term in gone if self._naming[term]}
        borrowed = {name for name in named if self._is_borrowed(name, old, bool(later))}
        # With a name at stake, the plain words around it only order those that have the name.
        telling = named - borrowed or gone - borrowed
        found = defaultdict(float, dict.fromkeys(self._citing[old.number], _REFERENCE))
        for term in telling:
            is_name, sharing = term in named, self._in_summary[term]
            if not is_name and len(sharing) > _RARE + 1:
                continue
            having = {each for each in sharing if each.number != old.number}
            if is_name or len(having) <= _RARE:
                for other in having.union(self._in_reason[term]) if is_name else having:
                    weight = (_NAME if is_name else 1) * (1 if other in having else _IN_REASON)
                    found[other] += weight * self._rarity(term)
        for term in topic.subject - telling if found else ():
            for other in found.keys() & self._in_summary[term]:
                found[other] += self._rarity(term)
        for other in sorted(found, key=lambda each: (-found[each], each.number)):
            # One that says much the same is its rival, and does not rest on it.
            if found[other] >= _REFERENCE or not resemblance.is_alike(other, old):
                yield other

    def _is_borrowed(self, name: str, old: Recorded, is_replaced: bool) -> bool:
        """Whether the name came in with an earlier decision, on which the others then rest.

        Retracting `Use Stripe Tax` says nothing of Stripe, nor does changing it after Stripe went.
        """
        for earlier in self._ever_in_summary[name]:
            if earlier.number >= old.number:
                break
            ended_at = earlier.ended_at
            if earlier.status == "active" or ended_at is None:
                if not is_replaced:
                    return True
            elif old.decided_at < ended_at < (old.ended_at or ended_at + timedelta.resolution):
                return True
        return False

    def _rarity(self, term: str) -> float:
        return math.log(1 + self._in_force / (1 + len(self._in_summary[term])))


@lru_cache(maxsize=20_000)
def _gone(summary: str, *later: str) -> frozenset[str]:
    topic = topics.of(summary)
    return (topic.subject - topic.denied - topic.actors).difference(
        *(topics.of(each).affirmed for each in later)
    )


def _status(of: Recorded) -> list[str]:
    return [of.status]


def _names(of: Recorded) -> frozenset[str]:
    return topics.of(of.summary).names | topics.of(of.reasoning or "").names


def _ever_in_summary(of: Recorded) -> frozenset[str]:
    return _spoken_for(of.summary if of.status != "undone" else None)


def _in_summary(of: Recorded) -> frozenset[str]:
    return _spoken_for(of.summary if of.status == "active" else None)


def _in_reason(of: Recorded) -> frozenset[str]:
    return _spoken_for(of.reasoning if of.status == "active" else None)


def _cited(of: Recorded) -> set[int]:
    return set(references.numbers("D", of.reasoning or "")) if of.status == "active" else set()


def _spoken_for(text: str | None) -> frozenset[str]:
    topic = topics.of(text or "")
    return topic.subject - topic.denied
