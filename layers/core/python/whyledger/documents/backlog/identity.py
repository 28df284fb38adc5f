"""Knows an epic or a story again in a later version, so that it keeps its Jira issue."""

import hashlib
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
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
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]{1,30}")
_NOT_ITS_OWN = re.compile(r"\[(?:gap|assumption):[^\[\]]*\]|\bd-\d+", re.IGNORECASE)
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


def describe(kind: Kind, entry: Entry, epic: str = "", members: Sequence[str] = ()) -> Identity:
    """An identity with no id yet."""
    told = [entry.sentence] if entry.sentence else [unit.text for unit in entry.body[:1]]
    told = [text for text in told if kind == "story" and not labels.field(text)]
    whole = "\n".join([entry.title, entry.sentence, *entry.criteria]).casefold()
    return Identity(
        item_id="",
        kind=kind,
        title=entry.title[: limits.TITLE_CHARS],
        ref=entry.name.ref,
        digest=hashlib.sha256(whole.encode()).hexdigest()[:16],
        epic=epic[: limits.TITLE_CHARS],
        gist=_words(map(sentences.without_role, [entry.title, *told, entry.opening.erased])),
        detail=" ".join(members) or _words(entry.criteria),
    )


def _words(texts: Iterable[str]) -> str:
    found = _WORD.findall(_NOT_ITS_OWN.sub(" ", " ".join(texts)).casefold())
    stems = dict.fromkeys(_ENDING.sub("", word) for word in found if word not in _COMMON)
    return " ".join(list(stems)[:_MOST_WORDS])


def recognise(
    new: Sequence[Identity], current: Sequence[Identity], removed: Sequence[Identity]
) -> list[str | None]:
    """For each new identity, the id that it had before, if any. All are of one kind.

    Text outranks written ids, which shift whenever a list is renumbered.
    """
    matching = _Matcher(new, [*current, *removed], len(current))
    matching.pair_by(lambda item: (item.digest, item.ref, item.epic, item.detail))
    matching.pair_by(lambda item: (item.digest, item.epic))
    matching.pair_by(lambda item: item.digest)
    matching.pair_alike()
    matching.pair_by_written_id()
    return [
        matching.old[matching.pairs[index]].item_id if index in matching.pairs else None
        for index in range(len(new))
    ]


class _Matcher:
    def __init__(self, new: Sequence[Identity], old: Sequence[Identity], current: int) -> None:
        self.new, self.old = new, old
        self.current = current  # the old ones from this index on had been removed
        self.pairs: dict[int, int] = {}

    def _left(self) -> tuple[list[int], list[int]]:
        taken = set(self.pairs.values())
        return (
            [n for n in range(len(self.new)) if n not in self.pairs],
            [o for o in range(len(self.old)) if o not in taken],
        )

    def pair_by(
        self, key: Callable[[Identity], Hashable], among: Callable[[int], bool] = lambda _: True
    ) -> None:
        new, old = self._left()
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for o in filter(among, old):
            waiting[key(self.old[o])].append(o)
        for n in new:
            if queue := waiting.get(key(self.new[n])):
                self.pairs[n] = queue.popleft()

    def _renumbered(self) -> bool:
        refs = (
            (self.new[n].ref, self.old[o].ref) for n, o in self.pairs.items() if o < self.current
        )
        return any(now and before and now != before for now, before in refs)

    def pair_alike(self) -> None:
        new, old = self._left()
        if not (new and old):
            return
        gists = _overlaps(self.new, self.old, new, old, lambda item: item.gist)
        wholes = _overlaps(self.new, self.old, new, old, lambda item: f"{item.gist} {item.detail}")
        renumbered = self._renumbered()
        ranked = []
        for (n, o), whole in wholes.items():
            now, before, gist = self.new[n], self.old[o], gists.get((n, o), 0.0)
            # Criteria alone are weaker evidence: people paste the same ones under many stories.
            whole *= 1 if gist or now.kind == "epic" else 0.8
            alike = max(gist, whole, _SURE + 0.01 if _same_title(now, before) else 0)
            same_ref = bool(now.ref) and now.ref == before.ref
            other_ref = now.ref and before.ref and not (same_ref or renumbered)
            doubtful = other_ref or (o >= self.current and not same_ref)
            if alike > (_SURE if doubtful else _ALIKE):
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
        """While ids hold still, an author who keeps one says that it is the same story."""
        if self._renumbered():
            return
        # Each epic may have its own "Story 1".
        for key in (attrgetter("ref", "epic"), attrgetter("ref")):
            self.pair_by(key, among=lambda o: o < self.current and bool(self.old[o].ref))


def _same_title(one: Identity, other: Identity) -> bool:
    return one.title.casefold() == other.title.casefold()


def _overlaps(
    new: Sequence[Identity],
    old: Sequence[Identity],
    new_left: list[int],
    old_left: list[int],
    text: Callable[[Identity], str],
) -> dict[tuple[int, int], float]:
    """Dice's overlap of the pairs that share a word. A word that many items use counts for less."""
    now, before = ([sorted(set(text(item).split())) for item in side] for side in (new, old))
    uses = Counter(w for words in now for w in words) | Counter(w for ws in before for w in ws)
    weight = {word: 1 / count for word, count in uses.items()}
    holders: dict[str, list[int]] = defaultdict(list)
    for o in old_left:
        for word in before[o]:
            holders[word].append(o)
    size = {o: sum(weight[word] for word in before[o]) for o in old_left}
    overlaps = {}
    for n in new_left:
        shared: dict[int, float] = defaultdict(float)
        for word in now[n]:
            for o in holders.get(word, ()):
                shared[o] += weight[word]
        own = sum(weight[word] for word in now[n])
        overlaps.update({(n, o): 2 * common / (own + size[o]) for o, common in shared.items()})
    return overlaps
