"""What some projects hold, laid out in memory for ranking. It holds no text, only terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple, Self, get_args
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from whyledger.search import words
from whyledger.search.items import Kind
from whyledger.search.postings import Postings
from whyledger.search.vectors import Slots, Vectors, grown

Gaps = list[list[float]]
"""The start and end of each time for which an item was closed before it was reopened."""

KINDS: tuple[Kind, ...] = get_args(Kind)
# A scene is a run of one conversation's turns, likely to be about one thing.
SCENE_TURNS = 40
SCENE_PAUSE_SECONDS = 3 * 3600

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_TIME_WORDS = """yesterday today tonight tomorrow ago last next recently since minute hour week
    weekend month quarter year monday tuesday wednesday thursday friday saturday sunday january
    february march april june july august september october november december"""
_TIME_TERMS = frozenset(words.terms(_TIME_WORDS))


class Rows(NamedTuple):
    """Some rows of `search_items`, column by column, with their times in seconds."""

    row_num: Sequence[int]
    item_id: Sequence[bytes]
    kind: Sequence[Kind]
    text: Sequence[str]
    at: Sequence[float]
    speaker: Sequence[str | None]
    conversation: Sequence[str | None]
    position: Sequence[int | None]
    project: Sequence[str]
    since: Sequence[float]
    until: Sequence[float]
    gaps: Sequence[Gaps | None]
    replaced_by: Sequence[UUID | None]
    embedding: Sequence[bytes | None]
    private_to: Sequence[str | None]

    @classmethod
    def of(cls, rows: Iterable[Sequence[Any]]) -> Self:
        return cls._make(zip(*rows, strict=True))

    def only(self, wanted: list[bool]) -> Self:
        return self.of(compress(zip(*self, strict=True), wanted))


class Corpus:
    """Columns with a slot for each item. Slot 0 is nobody: the neighbour of those who have none."""

    def __init__(self) -> None:
        self.size = 1
        # Ids are held as bytes, which take half the room and no time of the garbage collector's.
        self._slots: dict[bytes, int] = {}
        self._ids = [bytes(16)]
        self.alive = np.zeros(1, bool)
        self.kind = np.zeros(1, np.int8)
        self.at = np.zeros(1, np.float64)
        self.since = np.zeros(1, np.float64)
        self.until = np.zeros(1, np.float64)
        self.length = np.zeros(1, np.int32)
        self.chars = np.zeros(1, np.int32)
        self.asks = np.zeros(1, bool)
        self.tells_time = np.zeros(1, bool)
        self.substance = np.zeros(1, np.float32)
        self.speaker = np.zeros(1, np.intp)
        self.conversation = np.zeros(1, np.int32)
        self.position = np.zeros(1, np.int64)
        self.before = np.zeros(1, np.intp)
        self.after = np.zeros(1, np.intp)
        self.scene = np.zeros(1, np.intp)  # the slot of its first turn, or the item's own
        self.thread = np.zeros(1, np.intp)  # a slot that stands for its conversation, or 0
        self.chars_before = np.zeros(1, np.int64)  # in its conversation
        self.thread_chars = np.zeros(1, np.int64)
        self.owner = np.zeros(1, np.int32)  # 0 if it is shared
        self.reader: str | None = None
        self._owners: dict[str | None, int] = {None: 0}
        self.vectors = Vectors()
        self.gaps: dict[int, Gaps] = {}
        self.replaced_by: dict[int, UUID] = {}
        self.speakers: dict[str | None, int] = {None: 0}
        self.conversations: dict[str | None, int] = {None: 0}
        # For each word of a name: whose it is, and what share of that name.
        self.names: dict[str, dict[int, float]] = {}
        # For each use of a term: twice the slot, plus one if it stood in a question.
        self._postings = Postings()
        self._by_row_num: dict[int, int] = {}
        self._content = np.zeros(1, np.int64)  # a hash of what filled the slot
        self._threads: dict[tuple[str | None, str, str | None], int] = {}
        self._in_order: dict[int, Slots] = {}
        self._unlinked: set[int] = set()

    @property
    def wasteful(self) -> bool:
        """Slots are not reused, so after many removals it is better built afresh."""
        return self.size > 2 * len(self._slots) + 100

    def id_of(self, slot: int) -> UUID:
        return UUID(bytes=self._ids[slot])

    def slot_of(self, item_id: UUID) -> int:
        """0 if it is not here."""
        return self._slots.get(item_id.bytes, 0)

    def readable(self) -> NDArray[np.bool_]:
        """The living items that are shared, or are the reader's own."""
        owner, own = self.owner[: self.size], self._owners.get(self.reader, 0)
        readable: NDArray[np.bool_] = self.alive[: self.size] & ((owner == 0) | (owner == own))
        return readable

    def uses(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The slot of each use of a term, ascending, and whether that use was in a question."""
        coded = np.array(self._postings.uses(term), np.intp)
        return coded >> 1, (coded & 1).astype(bool)

    def turns_of(self, thread: int) -> Slots:
        """A conversation's living turns, in order."""
        return self._in_order[thread]

    def kin(self, term: str) -> list[str]:
        """Other terms with its root, which a stemmer keeps apart: finance and financial."""
        return [each for each in self._postings.with_root(words.root(term)) if each != term]

    def frequency(self, term: str) -> int:
        return len(self._postings.uses(term))

    def valid_at(self, moment: float) -> NDArray[np.bool_]:
        valid = (self.since[: self.size] <= moment) & (moment < self.until[: self.size])
        for slot, gaps in self.gaps.items():
            valid[slot] &= not any(start <= moment < end for start, end in gaps)
        return valid

    def update(self, batches: Iterable[Rows], removed: Iterable[int] = ()) -> None:
        """Apply changes. Applying one twice does no harm."""
        for row_num in removed:
            self._drop(row_num)
        for rows in batches:
            self._put(rows)
        while self._unlinked:
            self._link(self._unlinked.pop())

    def _put(self, rows: Rows) -> None:
        """A row keeps its slot if only its validity or its vector has changed."""
        slots = np.array([self._by_row_num.get(each, 0) for each in rows.row_num])
        said = zip(rows.text, rows.at, rows.speaker, rows.position, rows.private_to, strict=True)
        content = np.array(list(map(hash, said)))
        changed = (slots == 0) | (self._content[slots] != content)
        for row_num in compress(rows.row_num, (changed & (slots > 0)).tolist()):
            self._drop(row_num)
        if changed.any():
            slots[changed] = self._append(rows if changed.all() else rows.only(changed.tolist()))
            self._content[slots] = content
        self._set_validity(slots, rows)
        self.vectors.put(self.size, slots, rows.embedding)

    def _append(self, rows: Rows) -> Slots:
        slots = np.arange(self.size, self.size + len(rows.row_num))
        self.size += len(slots)
        if self.size > len(self.alive):
            columns: dict[str, Any] = vars(self)
            for name, column in columns.items():
                if isinstance(column, np.ndarray):
                    columns[name] = grown(column, self.size)
        # An item that is here under another number has been removed, which may not be known yet.
        self.alive[[self._slots.get(each, 0) for each in rows.item_id]] = False
        numbers = slots.tolist()
        self._ids += rows.item_id
        self._slots.update(zip(rows.item_id, numbers, strict=True))
        self._by_row_num.update(zip(rows.row_num, numbers, strict=True))
        self.alive[slots], self.scene[slots], self.at[slots] = True, slots, rows.at
        self.kind[slots] = list(map(KINDS.index, rows.kind))
        self.position[slots] = [each or 0 for each in rows.position]
        self.owner[slots] = _numbered(self._owners, rows.private_to)
        self.conversation[slots] = _numbered(self.conversations, rows.conversation)
        self._set_speakers(slots, rows.speaker)
        self._set_threads(slots, rows)
        self._read(slots, rows.text)
        return slots

    def _set_speakers(self, slots: Slots, speakers: Sequence[str | None]) -> None:
        known = len(self.speakers)
        self.speaker[slots] = _numbered(self.speakers, speakers)
        for name, number in islice(self.speakers.items(), known, None):
            parts = words.name_parts(name or "")
            for part in parts:
                self.names.setdefault(part, {})[number] = 1 / len(parts)

    def _set_threads(self, slots: Slots, rows: Rows) -> None:
        added: dict[int, list[int]] = defaultdict(list)
        keys = zip(rows.conversation, rows.project, rows.private_to, strict=True)
        for slot, kind, at, key in zip(slots.tolist(), rows.kind, rows.position, keys, strict=True):
            if kind == "turn" and at is not None and key[0] is not None:
                added[self._threads.setdefault(key, slot)].append(slot)
        for thread, turns in added.items():
            self.thread[turns] = thread
            self._in_order[thread] = np.append(self._in_order.get(thread, slots[:0]), turns)
        self._unlinked.update(added)

    def _read(self, slots: Slots, texts: Sequence[str]) -> None:
        self.chars[slots] = list(map(len, texts))
        self.asks[slots] = (self.thread[slots] > 0) & ["?" in x or "？" in x for x in texts]
        parts, codes = [], []
        for slot, text, asks in zip(slots.tolist(), texts, self.asks[slots].tolist(), strict=True):
            for part in _SENTENCE_END.split(text) if asks else [text]:
                parts.append(part)
                codes.append(2 * slot + (asks and part.rstrip().endswith(("?", "？"))))
        terms, uses = self._postings.add(parts, codes)
        self.length[slots] = np.bincount((uses >> 1) - slots[0], minlength=len(slots))
        self.tells_time[uses[np.isin(terms, self._postings.numbers(_TIME_TERMS))] >> 1] = True
        # A turn that says more is more often the answer, and one that asks less often.
        said = np.log((np.minimum(self.length[slots], 40) + 1) / 16) - self.asks[slots]
        self.substance[slots] = said * (self.thread[slots] > 0)

    def _set_validity(self, slots: Slots, rows: Rows) -> None:
        self.since[slots], self.until[slots] = rows.since, rows.until
        for slot, gaps, successor in zip(slots.tolist(), rows.gaps, rows.replaced_by, strict=True):
            self.gaps.pop(slot, None)
            self.replaced_by.pop(slot, None)
            if gaps:
                self.gaps[slot] = gaps
            if successor:
                self.replaced_by[slot] = successor

    def _drop(self, row_num: int) -> None:
        if not (slot := self._by_row_num.pop(row_num, 0)):
            return
        self.alive[slot] = False
        self.replaced_by.pop(slot, None)
        if self._slots.get(self._ids[slot]) == slot:
            del self._slots[self._ids[slot]]
        if thread := self.thread.item(slot):
            self._unlinked.add(thread)

    def _link(self, thread: int) -> None:
        """Join a conversation's living turns to their neighbours, and divide them into scenes."""
        turns = self._in_order[thread]
        turns = turns[self.alive[turns]]
        turns = self._in_order[thread] = turns[np.argsort(self.position[turns], kind="stable")]
        if not len(turns):
            return
        ends = np.cumsum(self.chars[turns])
        self.chars_before[turns], self.thread_chars[turns] = ends - self.chars[turns], ends[-1]
        joined = np.abs(np.diff(self.at[turns])) < SCENE_PAUSE_SECONDS
        self.before[turns] = np.append(0, turns[:-1] * joined)
        self.after[turns] = np.append(turns[1:] * joined, 0)
        places = np.arange(len(turns))
        run_start = np.maximum.accumulate(np.where(self.before[turns] == 0, places, 0))
        self.scene[turns] = turns[places - (places - run_start) % SCENE_TURNS]


def _numbered(numbers: dict[str | None, int], values: Sequence[str | None]) -> list[int]:
    """Each value's number. A new value gets the next."""
    for each in dict.fromkeys(values):
        numbers.setdefault(each, len(numbers))
    return [numbers[each] for each in values]
