"""Rules for suggesting that a decision rests on another, because it names the same thing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from uuid import UUID

from whyledger import references
from whyledger.answers import resemblance, topics
from whyledger.ledger.statements import Background, Statement

# A word that is no name says little once more decisions than this have it.
_RARE = 4
_NAME, _REFERENCE, _IN_REASON = 3, 1000.0, 0.7


class Mentions:
    """Which of a project's decisions in force have each word."""

    def __init__(self, every: Iterable[Statement], known: Mapping[UUID, Background]) -> None:
        self._known = known
        self._ever_in_summary: defaultdict[str, list[Statement]] = defaultdict(list)
        self._held: dict[int, Statement] = {}
        self._in_summary: defaultdict[str, set[int]] = defaultdict(set)
        self._in_reason: defaultdict[str, set[int]] = defaultdict(set)
        self._citing: defaultdict[int, set[int]] = defaultdict(set)
        self._names: set[str] = set()
        for each in every:
            reason = known[each.decision_id].reasoning or ""
            said, why = topics.of(each.summary), topics.of(reason)
            self._names |= said.names | why.names
            for term in said.subject - said.denied if each.status != "undone" else ():
                self._ever_in_summary[term].append(each)
            if each.status == "active":
                self._held[each.number] = each
                for term in said.subject - said.denied:
                    self._in_summary[term].add(each.number)
                for term in why.subject - why.denied:
                    self._in_reason[term].add(each.number)
                for number in references.numbers("D", reason) if "-" in reason else ():
                    self._citing[number].add(each.number)

    def of(self, old: Statement, later: Sequence[str]) -> Iterator[Statement]:
        """Best first, those that name what `old` names and the `later` wordings no longer do."""
        topic = topics.of(old.summary)
        gone = topic.subject - topic.denied - topic.actors
        gone = gone.difference(*(topics.of(each).affirmed for each in later))
        gone -= {x for x in gone & self._names if self._is_borrowed(x, old, bool(later))}
        # With a name at stake, the plain words around it only order those that have the name.
        telling = gone & self._names or gone
        found = defaultdict(float, dict.fromkeys(self._citing[old.number], _REFERENCE))
        for term in telling:
            is_name = term in self._names
            having = self._in_summary[term] - {old.number}
            if is_name or len(having) <= _RARE:
                for number in having | self._in_reason[term] if is_name else having:
                    weight = (_NAME if is_name else 1) * (1 if number in having else _IN_REASON)
                    found[number] += weight * self._rarity(term)
        for term in topic.subject - telling:
            for number in self._in_summary[term].intersection(found):
                found[number] += self._rarity(term)
        for number in sorted(found, key=lambda number: (-found[number], number)):
            other = self._held[number]
            # One that says much the same is its rival, and does not rest on it.
            if found[number] >= _REFERENCE or not resemblance.is_alike(other, old):
                yield other

    def _is_borrowed(self, name: str, old: Statement, is_replaced: bool) -> bool:
        """Whether the name came in with an earlier decision, on which the others then rest.

        Retracting `Use Stripe Tax` says nothing of Stripe, nor does changing it after Stripe went.
        """
        own = self._known[old.decision_id]
        for earlier in self._ever_in_summary[name]:
            if earlier.number >= old.number:
                break
            ended_at = self._known[earlier.decision_id].ended_at
            if earlier.status == "active" or ended_at is None:
                if not is_replaced:
                    return True
            elif own.decided_at < ended_at < (own.ended_at or ended_at + timedelta.resolution):
                return True
        return False

    def _rarity(self, term: str) -> float:
        return math.log(1 + len(self._held) / (1 + len(self._in_summary[term])))
