"""A file that has been read becomes a source, or an earlier source's next version."""

import hashlib
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal
from uuid import UUID, uuid4

from pydantic_core import to_json

from whyledger.db.database import Tx
from whyledger.errors import Conflict, NotFound
from whyledger.memory import messages, store
from whyledger.memory.items import NewItem, Place
from whyledger.memory.tiers import source_turns, turns
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.search import wording
from whyledger.sources import likeness, sources, versions
from whyledger.sources.held import Held
from whyledger.sources.reading import Reading, Turn
from whyledger.sources.sources import SourceTurn
from whyledger.sources.versions import Head, Listed

Outcome = Literal["new", "new_version", "dated", "unchanged"]


@dataclass(frozen=True)
class Taken:
    source_id: UUID
    outcome: Outcome
    turn_ids: list[UUID | None]
    """One for each turn of the reading, or None where that had been forgotten."""
    added: int
    is_fresh: bool
    """The source did not have this file's text until now."""
    forgotten_before: bool = False
    """An earlier source with this text was forgotten."""


@dataclass(frozen=True)
class _Line:
    """A turn of the file, which was not forgotten."""

    position: int
    turn: Turn
    words: str
    external_id: str
    fingerprint: UUID


def take(
    tx: Tx,
    tuning: Tuning,
    access: Access,
    name: str,
    reading: Reading,
    *,
    replaces: UUID | None = None,
    separate: bool = False,
) -> Taken:
    """`replaces` names the earlier source, and `separate` says that there is none."""
    access.require("editor")
    projects.lock(tx, access.project_id)
    file = _File(tx, tuning, access, name, reading)
    if replaces:
        if (earlier := versions.head(tx, access, replaces)) is None:
            raise NotFound("`replaces` names no source of this project.")
        return file.follow(earlier)
    earlier = None if separate else file.earlier_source()
    return file.follow(earlier) if earlier else file.begin()


class _File:
    def __init__(self, tx: Tx, tuning: Tuning, access: Access, name: str, reading: Reading) -> None:
        self.tx, self.tuning, self.access = tx, tuning, access
        self.name, self.reading = name, reading
        self.place = Place(access.project_id)
        self.held = Held(reading.held_at, reading.day_only) if reading.held_at else None
        self.words = [wording.plain(turn.text) for turn in reading.turns]
        self._unforgotten = cache(self._find_unforgotten)
        said = [reading.turns, reading.in_force, reading.markdown.lstrip("\ufeff").split()]
        self.digest = wording.identity(access.project_id, hashlib.sha256(to_json(said)).hexdigest())

    def earlier_source(self) -> Head | None:
        """Of those with its name and no other date, the one of which most is kept."""
        namesakes = versions.namesakes(self.tx, self.access, self.name)
        possible = [each for each in namesakes if each.agrees_with(self.held)]
        for same in (each for each in possible if each.digest == self.digest):
            return same
        possible = [each for each in possible if not each.is_in_another_folder_than(self.name)]
        shares = [self._kept_of(each) for each in possible]
        return possible[shares.index(max(shares))] if any(shares) else None

    def begin(self) -> Taken:
        conversation = versions.free_conversation(self.tx, self.access, self.name, self.held)
        lines = self._lines(conversation)
        source = versions.create(self.tx, self.access, conversation, self.reading.kind)
        ids, added = self._store(source, lines, {})
        self._take_date(source)
        if not self.reading.in_force:
            source_turns.follow(self.tx, self.access, source.source_id)
        again = bool(store.forgotten(self.tx, self.place, [self.digest]))
        return Taken(source.source_id, "new", ids, added, True, again)

    def follow(self, source: Head) -> Taken:
        stored = sources.all_turns(self.tx, self.access, source.source_id)
        known: defaultdict[str, deque[UUID]] = defaultdict(deque)
        for turn in stored:
            known[turn.text].append(turn.turn_id)
        outcome: Outcome = "unchanged"
        is_first_file = source.digest is None and self._has_only(source, stored)
        if is_first_file or source.digest == self.digest:
            ids = [known[x.text].popleft() if known[x.text] else None for x in self.reading.turns]
            added = 0
            if is_first_file:
                self._describe(source, ids)
        else:
            outcome, lines = "new_version", self._lines(source.conversation)
            source = versions.advance(self.tx, self.access, source)
            ids, added = self._store(source, lines, known)
        if self._take_date(source) and outcome == "unchanged":
            outcome = "dated"
        if outcome != "unchanged":
            source_turns.follow(self.tx, self.access, source.source_id)
        is_fresh = is_first_file or outcome == "new_version"
        return Taken(source.source_id, outcome, ids, added, is_fresh)

    def _has_only(self, source: Head, stored: list[SourceTurn]) -> bool:
        """Whether it says what a source says whose file was not kept."""
        lines = self._unforgotten(source.conversation)
        return self.reading.in_force and [(x.turn.speaker, x.turn.text) for x in lines] == [
            (turn.speaker, turn.text) for turn in stored
        ]

    def _kept_of(self, source: Head) -> float:
        old = sources.turns(self.tx, self.access, source.source_id)
        return likeness.kept_share(
            [word for turn in old for word in wording.plain(turn.text).split()],
            [
                word
                for line in self._unforgotten(source.conversation)
                for word in line.words.split()
            ],
        )

    def _take_date(self, source: Head) -> bool:
        """The date that the last file gave again says nothing new, and so undoes no correction."""
        held = self.held
        if held is None:
            return False
        adds_hour = source.day_only and not held.day_only and held.on == source.held_on
        if held.on in (source.dated_on, source.held_on) and not adds_hour:
            return False
        versions.date_as_brought(self.tx, source, held)
        versions.date_untimed_turns(self.tx, source.source_id)
        return True

    def _lines(self, conversation: str) -> list[_Line]:
        if lines := self._unforgotten(conversation):
            return lines
        raise Conflict(
            "Every turn of this file has been forgotten, so nothing was imported. To bring it in "
            "again, give the file another name.",
            code="all_forgotten",
        )

    def _find_unforgotten(self, conversation: str) -> list[_Line]:
        """A turn is known by its words, however spelt, and by how often they came before it."""
        project, meeting = self.access.project_id, wording.plain(conversation)
        seen: Counter[object] = Counter()
        marked = []
        for position, (turn, words) in enumerate(zip(self.reading.turns, self.words, strict=True)):
            spoken = turn.speaker and wording.plain(turn.speaker), words
            seen.update([words, spoken])
            external_id = str(wording.identity(None, meeting, *spoken, seen[spoken]))
            mark = wording.identity(project, "turn of file", meeting, words, seen[words])
            line = _Line(position + 1, turn, words, external_id, mark)
            marked.append((line, (mark, turns.released_id(self.place, external_id))))
        gone = store.forgotten(self.tx, self.place, [m for _, marks in marked for m in marks])
        return [line for line, marks in marked if gone.isdisjoint(marks)]

    def _store(
        self, source: Head, lines: list[_Line], known: dict[str, deque[UUID]]
    ) -> tuple[list[UUID | None], int]:
        """Fill the current version. A turn whose text is `known` keeps its id and its facts."""
        ids: list[UUID | None] = [None] * len(self.words)
        listed, new, now = [], [], datetime.now(UTC)
        for line in lines:
            turn, same = line.turn, known.get(line.turn.text)
            turn_id = same.popleft() if same else None
            if turn_id is None:
                new.append(self._item(source, line, now))
                turn_id = new[-1].item_id
            ids[line.position - 1] = turn_id
            seconds = versions.seconds_of(turn.after)
            listed.append(
                Listed(
                    turn_id, line.position, line.external_id, turn.speaker, seconds, turn.heading
                )
            )
        store.add(self.tx, "memory", self.place, new)
        versions.list_turns(self.tx, source, listed)
        self._describe(source, ids)
        if self.reading.in_force:
            turns.request_extraction(self.tx, self.tuning, self.place, new, 0)
        messages.wake_worker(self.tx, self.access.user_id)
        return ids, len(new)

    def _describe(self, source: Head, ids: list[UUID | None]) -> None:
        whole = None not in ids
        versions.describe(self.tx, source, self.name, self.reading, self.digest, whole=whole)

    def _item(self, source: Head, line: _Line, now: datetime) -> NewItem:
        held = self.held
        return NewItem(
            uuid4(),
            "L1",
            turns.SPOKEN,
            line.turn.text,
            held.at + (line.turn.after or timedelta()) if held else now,
            origin_kind="import",
            origin_id=source.conversation,
            external_id=line.external_id,
            speaker=line.turn.speaker,
            conversation=source.conversation,
            position=line.position,
            day=held.on if held else None,
            fingerprints=(line.fingerprint,),
        )
