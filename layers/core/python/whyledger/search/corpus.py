"""What some projects hold, laid out in memory for ranking. It holds no text, only terms."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, get_args
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from whyledger.search import words
from whyledger.search.items import Kind
from whyledger.search.vectors import Slots, Vectors, grown

KINDS: tuple[Kind, ...] = get_args(Kind)
# A scene is a run of one conversation's turns, likely to be about one thing.
SCENE_TURNS = 40
SCENE_PAUSE_SECONDS = 3 * 3600

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_TIME_WORDS = """yesterday today tonight tomorrow ago last next recently since minute hour week
    weekend month quarter year monday tuesday wednesday thursday friday saturday sunday january
    february march april june july august september october november december"""
_TIME_TERMS = frozenset(words.terms(_TIME_WORDS))


class Row(NamedTuple):
    """A row of `search_items`, with its times in seconds."""

    row_num: int
    item_id: UUID
    kind: Kind
    text: str
    at: float
    speaker: str | None
    conversation: str | None
    position: int | None
    project: str
    valid: list[float]  # start, end, start, end...
    replaced_by: UUID | None
    embedding: bytes | None
    private_to: str | None = None


class Corpus:
    """Columns with a slot for each item. Slot 0 is nobody: the neighbour of those who have none."""

    def __init__(self) -> None:
        self.size = 1
        self.slots: dict[UUID, int] = {}
        self.ids: list[UUID] = [UUID(int=0)]
        self.alive = np.zeros(1, bool)
        self.kind = np.zeros(1, np.int8)
        self.at = np.zeros(1, np.float64)
        self.since = np.zeros(1, np.float64)
        self.until = np.zeros(1, np.float64)
        self.length = np.zeros(1, np.int32)
        self.chars = np.zeros(1, np.int32)
        self.asks = np.zeros(1, bool)
        self.tells_time = np.zeros(1, bool)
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
        self.earlier_spans: dict[int, list[tuple[float, float]]] = {}
        self.replaced_by: dict[int, UUID] = {}
        self.speakers: dict[str | None, int] = {None: 0}
        self.conversations: dict[str | None, int] = {None: 0}
        # For each word of a name: whose it is, and what share of that name.
        self.names: dict[str, dict[int, float]] = {}
        # For each use of a term: twice the slot, plus one if it stood in a question.
        self._uses: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self._by_root: dict[str, list[str]] = defaultdict(list)
        self._by_row_num: dict[int, tuple[int, int]] = {}  # the slot, and a hash of what filled it
        self._threads: dict[tuple[str, str | None, str], list[int]] = defaultdict(list)
        self._thread_of: dict[int, list[int]] = {}
        self._in_order: dict[int, Slots] = {}
        self._unlinked: dict[int, list[int]] = {}

    @property
    def wasteful(self) -> bool:
        """Slots are not reused, so after many removals it is better built afresh."""
        return self.size > 2 * len(self.slots) + 100

    def readable(self) -> NDArray[np.bool_]:
        """The living items that are shared, or are the reader's own."""
        owner, own = self.owner[: self.size], self._owners.get(self.reader, 0)
        readable: NDArray[np.bool_] = self.alive[: self.size] & ((owner == 0) | (owner == own))
        return readable

    def uses(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The slot of each use of a term, ascending, and whether that use was in a question."""
        coded = np.array(self._uses.get(term, ()), np.intp)
        return coded >> 1, (coded & 1).astype(bool)

    def turns_of(self, thread: int) -> Slots:
        """A conversation's living turns, in order."""
        return self._in_order[thread]

    def kin(self, term: str) -> list[str]:
        """Other terms with its root, which a stemmer keeps apart: finance and financial."""
        return [each for each in self._by_root.get(words.root(term), ()) if each != term]

    def frequency(self, term: str) -> int:
        return len(self._uses.get(term, ()))

    def valid_at(self, moment: float) -> NDArray[np.bool_]:
        valid = (self.since[: self.size] <= moment) & (moment < self.until[: self.size])
        for slot, spans in self.earlier_spans.items():
            valid[slot] |= any(start <= moment < end for start, end in spans)
        return valid

    def update(self, rows: Iterable[Row], removed: Iterable[int] = ()) -> None:
        """Apply changes. Applying one twice does no harm."""
        for row_num in removed:
            self._drop(row_num)
        embedded: dict[int, bytes | None] = {}
        for row in rows:
            content = hash((row.text, row.at, row.speaker, row.position, row.private_to))
            slot, known_content = self._by_row_num.get(row.row_num, (0, None))
            if content != known_content:
                self._drop(row.row_num)
                slot = self._append(row)
                self._by_row_num[row.row_num] = slot, content
            self._set_validity(slot, row)
            embedded[slot] = row.embedding
        self.vectors.put(self.size, embedded)
        while self._unlinked:
            self._link(self._unlinked.popitem()[1])

    def _append(self, row: Row) -> int:
        slot = self.size
        self.size += 1
        if slot == len(self.alive):
            columns: dict[str, Any] = vars(self)
            for name, column in columns.items():
                if isinstance(column, np.ndarray):
                    columns[name] = grown(column, self.size)
        self.alive[self.slots.get(row.item_id, 0)] = False  # its removal may not be known yet
        self.slots[row.item_id] = slot
        self.ids.append(row.item_id)
        self.alive[slot] = True
        self.owner[slot] = self._owners.setdefault(row.private_to, len(self._owners))
        self.kind[slot] = KINDS.index(row.kind)
        self.at[slot] = row.at
        self.scene[slot] = slot
        self.speaker[slot] = self._speaker_number(row.speaker)
        self.conversation[slot] = self.conversations.setdefault(
            row.conversation, len(self.conversations)
        )
        self.position[slot] = row.position or 0
        threaded = False
        if row.kind == "turn" and row.conversation is not None and row.position is not None:
            threaded, key = True, (row.project, row.private_to, row.conversation)
            thread = self._thread_of[slot] = self._threads[key]
            thread.append(slot)
            self._unlinked[id(thread)] = thread
        self._read(slot, row.text, answerable=threaded)
        return slot

    def _read(self, slot: int, text: str, *, answerable: bool) -> None:
        asks = answerable and ("?" in text or "？" in text)
        found: list[str] = []
        for part in _SENTENCE_END.split(text) if asks else [text]:
            code = 2 * slot + (asks and part.rstrip().endswith(("?", "？")))
            terms = words.terms(part)
            for term in terms:
                if term not in self._uses and (root := words.root(term)):
                    self._by_root[root].append(term)
                self._uses[term].append(code)
            found += terms
        self.asks[slot] = asks
        self.chars[slot] = len(text)
        self.length[slot] = len(found)
        self.tells_time[slot] = not _TIME_TERMS.isdisjoint(found)

    def _speaker_number(self, name: str | None) -> int:
        if name is not None and name not in self.speakers:
            number = self.speakers[name] = len(self.speakers)
            parts = words.name_parts(name)
            for part in parts:
                self.names.setdefault(part, {})[number] = 1 / len(parts)
        return self.speakers[name]

    def _set_validity(self, slot: int, row: Row) -> None:
        spans = list(zip(row.valid[::2], row.valid[1::2], strict=True))
        self.since[slot], self.until[slot] = spans.pop() if spans else (np.inf, -np.inf)
        self.earlier_spans.pop(slot, None)
        self.replaced_by.pop(slot, None)
        if spans:
            self.earlier_spans[slot] = spans
        if row.replaced_by:
            self.replaced_by[slot] = row.replaced_by

    def _drop(self, row_num: int) -> None:
        if row_num not in self._by_row_num:
            return
        slot, _ = self._by_row_num.pop(row_num)
        self.alive[slot] = False
        self.replaced_by.pop(slot, None)
        if self.slots.get(self.ids[slot]) == slot:
            del self.slots[self.ids[slot]]
        if thread := self._thread_of.pop(slot, None):
            self._unlinked[id(thread)] = thread

    def _link(self, thread: list[int]) -> None:
        """Join a conversation's living turns to their neighbours, and divide them into scenes."""
        turns = np.array(thread, np.intp)
        turns = turns[self.alive[turns]]
        if not len(turns):
            return
        turns = turns[np.argsort(self.position[turns], kind="stable")]
        self.thread[turns], self._in_order[thread[0]] = thread[0], turns
        ends = np.cumsum(self.chars[turns])
        self.chars_before[turns], self.thread_chars[turns] = ends - self.chars[turns], ends[-1]
        joined = np.abs(np.diff(self.at[turns])) < SCENE_PAUSE_SECONDS
        self.before[turns] = np.append(0, turns[:-1] * joined)
        self.after[turns] = np.append(turns[1:] * joined, 0)
        places = np.arange(len(turns))
        run_start = np.maximum.accumulate(np.where(self.before[turns] == 0, places, 0))
        self.scene[turns] = turns[places - (places - run_start) % SCENE_TURNS]
