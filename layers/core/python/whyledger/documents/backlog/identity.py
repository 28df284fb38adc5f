"""Knows an epic or a story again in a later version, so that it keeps its Jira issue."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import fsum
from operator import attrgetter
from typing import Literal

from pydantic import BaseModel, ConfigDict

from whyledger import limits
from whyledger.documents.backlog import labels, sentences
from whyledger.documents.backlog.reader import Entry

Kind = Literal["page", "epic", "story", "task"]

_ALIKE = 0.5  # more than this share of words in common is a rewording
_SURE = 0.75  # what it takes when the ids disagree, or the story had been removed
_MOST_WORDS = 40
_MOST_REPLACED = 20
_FEWEST_DETAILS = 4  # words of their criteria that show two stories to be one
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]{1,30}")
_NOT_ITS_OWN = re.compile(r"\[(?:gap|assumption|changed):[^\[\]]*\]|\bd-\d+", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e|ly)$")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a able am an and are as at be by can d do does don for from given has have i in is it
        its like m me my need not of on or our s should so t that the their them then they this to
        want we when will with would""",
    )
)


class Identity(BaseModel):
    """An item's id, and what it is recognised by. Stored with every version, for ever."""

    model_config = ConfigDict(frozen=True)

    item_id: str
    kind: Kind
    title: str = ""
    ref: str | None = None  # the id written in the text
    digest: str = ""  # of its title, sentence and criteria
    epic: str = ""
    gist: str = ""  # the words of its title and sentence
    detail: str = ""  # the words of its criteria; for an epic, its stories' ids
    marked: bool = False  # a refresh has marked its text, for the PM to rewrite
    replaces: tuple[str, ...] = ()  # the unrelated items that had its written id, the latest first


def describe(
    kind: Kind,
    entry: Entry,
    epic: str = "",
    members: Sequence[str] = (),
    marked: Container[int] = (),
) -> Identity:
    """An identity with no id yet. `marked` has the lines of the marked sentences."""
    told = [entry.sentence] if entry.sentence else [unit.text for unit in entry.body[:1]]
    told = [text for text in told if kind == "story" and not labels.field(text)]
    text = [unit.text for unit in (*entry.body, *entry.rows)]
    whole = "\n".join([entry.title, entry.sentence, *entry.criteria]).casefold()
    return Identity(
        item_id="",
        kind=kind,
        title=entry.title[: limits.TITLE_CHARS],
        ref=entry.name.ref,
        digest=hashlib.sha256(whole.encode()).hexdigest()[:16],
        epic=epic[: limits.TITLE_CHARS],
        gist=_words(map(sentences.without_role, [entry.title, *told, entry.opening.erased])),
        detail=" ".join(members) or _words(entry.criteria if kind == "story" else text),
        marked=any("[changed:" in line.casefold() for line in (entry.opening.text, *text))
        or any(row.line in marked for row in entry.rows),  # its mark stands under the table
    )


def _words(texts: Iterable[str]) -> str:
    found = _WORD.findall(_NOT_ITS_OWN.sub(" ", " ".join(texts)).casefold())
    stems = dict.fromkeys(_ENDING.sub("", word) for word in found if word not in _COMMON)
    return " ".join(list(stems)[:_MOST_WORDS])


# Words that unrelated stories share.
_GENERAL = frozenset(
    _words(
        [
            "add all allow app change create customer enable get let make manage new page see set"
            " show story support system up update use user view"
        ]
    ).split()
)


def recognise(
    new: Sequence[Identity],
    current: Sequence[Identity],
    removed: Sequence[Identity],
    *,
    trust_ids: bool,
) -> list[Identity]:
    """The new identities, each with the id that it had before, if any. All are of one kind.

    Text outranks written ids, which shift whenever a list is renumbered. Without `trust_ids`, an
    item that has only its written id in common with another is new, and `replaces` that one.
    """
    matcher = _Matcher(new, [*current, *removed], len(current), trust_ids)
    matcher.pair_by(lambda item: (item.digest, item.ref, item.epic, item.detail))
    matcher.pair_by(lambda item: (item.digest, item.epic))
    matcher.pair_by(lambda item: item.digest)
    matcher.pair_alike()
    matcher.pair_by_written_id()
    matcher.pair_marked_by_place()
    return [matcher.known(index) for index in range(len(new))]


class _Matcher:
    """Pairs the indexes of new identities with those of old ones."""

    def __init__(
        self, new: Sequence[Identity], old: Sequence[Identity], current: int, trust_ids: bool
    ) -> None:
        self.new, self.old, self.trust_ids = new, old, trust_ids
        self.current = current  # the old ones from this index on had been removed
        self.pairs: dict[int, int] = {}
        self.replaced: dict[int, int] = {}
        self.uses = Counter(word for item in old[:current] for word in _all_words(item))

    def known(self, n: int) -> Identity:
        before = self.old[self.pairs[n]] if n in self.pairs else self.new[n]
        replaces = before.replaces
        if n in self.replaced:
            other = self.old[self.replaced[n]]
            replaces = tuple(dict.fromkeys((other.item_id, *other.replaces, *replaces)))
        update = {"item_id": before.item_id, "replaces": replaces[:_MOST_REPLACED]}
        return self.new[n].model_copy(update=update)

    def _left(self) -> tuple[list[int], list[int]]:
        taken = {*self.pairs.values(), *self.replaced.values()}
        return (
            [n for n in range(len(self.new)) if n not in self.pairs],
            [o for o in range(len(self.old)) if o not in taken],
        )

    def _equal(
        self, key: Callable[[Identity], Hashable], new: Iterable[int], old: Iterable[int]
    ) -> Iterator[tuple[int, int]]:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for o in old:
            waiting[key(self.old[o])].append(o)
        for n in new:
            if queue := waiting.get(key(self.new[n])):
                yield n, queue.popleft()

    def pair_by(self, key: Callable[[Identity], Hashable]) -> None:
        self.pairs.update(self._equal(key, *self._left()))

    def _related(self, n: int, o: int) -> bool:
        """Whether one could be the other, rewritten: they share a subject, or their details."""
        now, before = self.new[n], self.old[o]
        if self.trust_ids or before.marked:
            return True
        shared = _all_words(now) & _all_words(before) - _GENERAL
        # A word that most of the other items use is the backlog's own, and shows nothing.
        shared = {word for word in shared if 2 * (self.uses[word] - 1) < max(self.current, 2)}
        # One word is enough only if it led the old title: an order is refunded, or tracked.
        lead = next((word for word in before.gist.split() if word not in _GENERAL), None)
        if lead in shared or len(shared & (_subject(now) | _subject(before))) > 1:
            return True
        details = [set(item.detail.split()) for item in (now, before)]
        if now.kind == "epic" and any(word.startswith("story-") for word in shared):
            return True
        kept = len(shared.intersection(*details))
        return kept >= _FEWEST_DETAILS and 2 * kept > min(map(len, details))

    def _renumbered(self) -> bool:
        refs = (
            (self.new[n].ref, self.old[o].ref) for n, o in self.pairs.items() if o < self.current
        )
        return any(now and before and now != before for now, before in refs)

    def pair_alike(self) -> None:
        new, old = self._left()
        if not (new and old):
            return
        gists = _Overlaps(self.new, self.old, lambda item: item.gist)
        wholes = _Overlaps(self.new, self.old, lambda item: f"{item.gist} {item.detail}")
        titled = defaultdict(list)
        for o in old:
            titled[self.old[o].title.casefold()].append(o)
        candidates = {(n, o) for n in new for o in titled[self.new[n].title.casefold()]}
        candidates.update(gists.maybe_alike(new, old), wholes.maybe_alike(new, old))
        renumbered = self._renumbered()
        ranked = []
        for n, o in candidates:
            if not (whole := wholes.of(n, o)):
                continue
            now, before, gist = self.new[n], self.old[o], gists.of(n, o)
            # Criteria alone are weaker evidence: people paste the same ones under many stories.
            whole *= 1 if gist or now.kind == "epic" else 0.8
            alike = max(gist, whole, _SURE + 0.01 if _same_title(now, before) else 0)
            same_ref = bool(now.ref) and now.ref == before.ref
            other_ref = now.ref and before.ref and not (same_ref or renumbered)
            doubtful = other_ref or (o >= self.current and not same_ref)
            reworded = gist > _ALIKE or _same_title(now, before)
            if alike > (_SURE if doubtful else _ALIKE) and (reworded or self._related(n, o)):
                bonus = 0.2 * (same_ref and not renumbered) + 0.02 * (now.epic == before.epic)
                ranked.append(
                    (-(alike + 0.1 * (gist + whole) + bonus - 0.1 * (o >= self.current)), n, o)
                )
        taken: set[int] = set()
        for _, n, o in sorted(ranked):
            if n not in self.pairs and o not in taken:
                self.pairs[n] = o
                taken.add(o)

    def pair_by_written_id(self) -> None:
        """While ids hold still, an item is the one that had its id, or else replaces that one."""
        if self._renumbered():
            return
        # Each epic may have its own "Story 1".
        for key in (attrgetter("ref", "epic"), attrgetter("ref")):
            new, old = self._left()
            restored = [n for n, o in self.pairs.items() if o >= self.current]
            new = [n for n in (*new, *restored) if n not in self.replaced]
            old = [o for o in old if o < self.current and self.old[o].ref]
            for n, o in self._equal(key, new, old):
                same = n not in self.pairs and self._related(n, o)
                (self.pairs if same else self.replaced)[n] = o

    def pair_marked_by_place(self) -> None:
        """An item that a refresh marked may be rewritten in full, so the one in its place is it."""
        new, old = self._left()
        was = {n: o for n, o in self.pairs.items() if o < self.current}
        new_runs = _runs(self.new, {n for n in new if n not in self.replaced}, was)
        old_runs = _runs(self.old[: self.current], set(old), {o: o for o in was.values()})
        renumbered = self._renumbered()
        for place, now in new_runs.items():
            before = old_runs.get(place, [])
            if len(before) != len(now):
                before = [o for o in before if self.old[o].marked]
            # Where items were added or dropped as well, the place does not tell which is which.
            for n, o in zip(now, before, strict=True) if len(before) == len(now) else ():
                other_ref = self.new[n].ref and self.old[o].ref and not renumbered
                if self.old[o].marked and not other_ref:
                    self.pairs[n] = o


def _runs(
    items: Sequence[Identity], left: set[int], known: Mapping[int, int]
) -> dict[tuple[int | None, str], list[int]]:
    """The indexes in `left` by their place: the known item above them, and their epic."""
    runs = defaultdict(list)
    above = None
    for index, item in enumerate(items):
        above = known.get(index, above)
        if index in left:
            runs[above, item.epic].append(index)
    return runs


def _all_words(item: Identity) -> set[str]:
    return {*item.gist.split(), *item.detail.split()}


def _subject(item: Identity) -> set[str]:
    """The words of its title, or of the wish if its sentence is its title."""
    wish = sentences.without_role(item.title).casefold().partition(" so ")[0]
    return set(_words([wish]).split())


def _same_title(one: Identity, other: Identity) -> bool:
    return one.title.casefold() == other.title.casefold()


class _Overlaps:
    """Dice's overlap of a new and an old item. A word that many items use counts for less."""

    def __init__(
        self, new: Sequence[Identity], old: Sequence[Identity], text: Callable[[Identity], str]
    ) -> None:
        self.new, self.old = ([set(text(item).split()) for item in side] for side in (new, old))
        uses = Counter(chain(*self.new)) | Counter(chain(*self.old))
        self.weight = {word: 1 / count for word, count in uses.items()}
        self.new_sizes, self.old_sizes = (list(map(self._size, x)) for x in (self.new, self.old))

    def of(self, n: int, o: int) -> float:
        common = self._size(self.new[n] & self.old[o])
        return common and 2 * common / (self.new_sizes[n] + self.old_sizes[o])

    def maybe_alike(self, new: Sequence[int], old: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Every pair whose overlap passes `_ALIKE`, and few others.

        An item's commonest words lead to every other item, so they are just taken as shared.
        They weigh too little to make a pair alone.
        """
        holders: dict[str, list[int]] = defaultdict(list)
        for o in old:
            for word in self.old[o]:
                holders[word].append(o)
        sizes = self.old_sizes
        for n in new:
            own, assumed = self.new_sizes[n], 0.0
            shared: dict[int, float] = defaultdict(float)
            for weight, word in sorted((self.weight[word], word) for word in self.new[n]):
                if assumed + weight <= own * _ALIKE / 2:
                    assumed += weight
                    continue
                for o in holders.get(word, ()):
                    shared[o] += weight
            least = _ALIKE / 2 - 1e-9
            yield from ((n, o) for o, x in shared.items() if x + assumed > least * (own + sizes[o]))

    def _size(self, words: Iterable[str]) -> float:
        return fsum(self.weight[word] for word in words)
