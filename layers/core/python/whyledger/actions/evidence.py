"""The passages of a project's sources that a writer, or a draft of the brief, is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.delegation.briefs import DecisionBrief, Passage
from whyledger.ledger import origins
from whyledger.memory.backend import Backend
from whyledger.projects.access import Access
from whyledger.search.items import RELATED
from whyledger.search.store import ITEMS
from whyledger.search.words import is_light, key_terms, terms
from whyledger.sources import passages, proposal_rows, sources
from whyledger.sources.sources import Source, SourceTurn

PASSAGES_CHARS = 240_000
"""Sources that come to no more than this are given whole. Of longer ones, search chooses."""
_SECTION_CHARS, _SUBJECT_CHARS = 8_000, 32_000
_SHORT_CHARS = 1_000
_READ_CHARS = 2_000_000
"""Of the sources most found, so much is read for facts that no search finds."""
_MOST_HEADINGS = 20
_TURN_CHARS = 30
"""What a turn takes in a prompt besides its text."""
_SHARED_TERMS = 3
_NO_SUBJECT = (
    "prd product requirements document technical spec specification epic stories research summary "
    "draft plan new first general version final copy mvp"
)
_NUMBERING = re.compile(r"(?i)\W*[vqh]?\d[\d./-]*\W*")

Turns = dict[UUID, list[SourceTurn]]


@dataclass(frozen=True)
class Wanted:
    headings: Sequence[str]
    subject: str = ""
    """A title and tags."""
    decisions: Sequence[DecisionBrief] = ()
    source_ids: Collection[UUID] = ()
    """If any are named, no other is used."""


def gather(backend: Backend, access: Access, wanted: Wanted) -> list[Passage]:
    """In the order of the sources and their turns. Call it outside any transaction."""
    with backend.db.autocommit() as tx:
        usable = {
            each.source_id: each
            for each in sources.in_project(tx, access)
            if (each.source_id in wanted.source_ids if wanted.source_ids else each.in_force)
        }
        if not usable:
            return []
        sizes, ended = _sizes(tx, usable), origins.ended_turns(tx, access)
        history = proposal_rows.history_in(tx, usable)
    if sum(sizes.values()) <= PASSAGES_CHARS:
        turns = _whole(backend, access, usable)
    else:
        turns = _searched(backend, access, wanted, sizes)
    bearing = (
        set(usable) if wanted.source_ids else _on_subject(backend, access, wanted, usable, turns)
    )
    return [
        Passage(
            **source.model_dump(include={"ref", "title", "kind", "held_on"}),
            **turn.model_dump(include={"speaker", "heading", "text"}),
            quotable=source_id in bearing and turn.turn_id not in ended,
        )
        for source_id, source in usable.items()
        for turn in turns.get(source_id, [])
        if turn.turn_id not in history
    ]


def _sizes(tx: Tx, source_ids: Collection[UUID]) -> dict[UUID, int]:
    rows = tx.rows(
        f"""SELECT source_id, sum(length(text) + %s) AS chars
            FROM {sources.TURNS} t JOIN {ITEMS} i ON item_id = turn_id
            WHERE source_id = ANY(%s) AND is_current GROUP BY source_id""",
        (_TURN_CHARS, list(source_ids)),
    )
    return {row["source_id"]: row["chars"] for row in rows}


def _whole(backend: Backend, access: Access, source_ids: Collection[UUID]) -> Turns:
    with backend.db.autocommit() as tx:
        return {each: sources.turns(tx, access, each) for each in source_ids}


def _searched(backend: Backend, access: Access, wanted: Wanted, sizes: dict[UUID, int]) -> Turns:
    """What is found for each heading, then turns that state facts, then whole sources that fit."""
    from whyledger.documents.topics import topic_of

    subject = _subject(access, wanted)
    queries = [(subject, _SUBJECT_CHARS)] * bool(subject)
    queries += [
        (f"{subject} {topic_of(each).query}", _SECTION_CHARS)
        for each in wanted.headings[:_MOST_HEADINGS]
    ]
    found = [
        turn.turn_id
        for query, budget in queries
        for passage in passages.find(
            backend.index, backend.db, [access], query, budget, source_ids=sizes
        )
        for turn in passage.turns
    ]
    with backend.db.autocommit() as tx:
        chosen = sources.of_turns(tx, access, found)
    most_found = _most_found(sizes, _taken(chosen.values()))
    totals = accumulate(sizes[each] for each in most_found)
    read = [each for each, total in zip(most_found, totals, strict=True) if total <= _READ_CHARS]
    said = _whole(backend, access, read)
    rest = [turn for turns in said.values() for turn in turns if turn.turn_id not in chosen]
    room = (PASSAGES_CHARS - _taken(chosen.values()).total()) // 2
    for turn in _stating_facts(rest):
        if (room := room - len(turn.text) - _TURN_CHARS) < 0:
            break
        chosen[turn.turn_id] = turn

    turns: defaultdict[UUID, list[SourceTurn]] = defaultdict(list)
    for turn in sorted(chosen.values(), key=lambda each: each.position):
        turns[turn.source_id].append(turn)
    taken = _taken(chosen.values())
    room = PASSAGES_CHARS - taken.total()
    for source_id in (each for each in _most_found(sizes, taken) if each in said):
        if (more := sizes[source_id] - taken[source_id]) <= room:
            turns[source_id] = said[source_id]
            room -= more
    return turns


def _taken(turns: Iterable[SourceTurn]) -> Counter[UUID]:
    taken: Counter[UUID] = Counter()
    for turn in turns:
        taken[turn.source_id] += len(turn.text) + _TURN_CHARS
    return taken


def _most_found(sizes: dict[UUID, int], taken: Counter[UUID]) -> list[UUID]:
    """Among those in which little is found, a short one costs least."""
    return sorted(sizes, key=lambda each: -(taken[each] + _SHORT_CHARS) / sizes[each])


def _stating_facts(turns: Iterable[SourceTurn]) -> list[SourceTurn]:
    """The likeliest first."""
    from whyledger.documents.topics import weight

    weighed = [(each, turn) for turn in turns if (each := weight(turn.text)) > 0]
    return [turn for _, turn in sorted(weighed, key=lambda each: -each[0])]


def _on_subject(
    backend: Backend, access: Access, wanted: Wanted, usable: dict[UUID, Source], turns: Turns
) -> set[UUID]:
    """The sources that a title, or its decisions, speak of. A backlog's rows are no evidence."""
    prose = {source_id for source_id in turns if usable[source_id].kind != "backlog"}
    covered = [each for each in wanted.decisions if each.covered]
    decided_in = {each.source.ref for each in covered if each.source}
    texts = {x: " ".join([usable[x].title, *(turn.text for turn in turns[x])]) for x in prose}
    if not (subject := _subject(access, wanted)):
        return prose - {each for each in _strangers(texts) if usable[each].ref not in decided_in}
    found = passages.find(backend.index, backend.db, [access], subject, _SUBJECT_CHARS)
    bearing = {each.source_id for each in found if each.relevance >= RELATED}
    decided = [_telling(each.summary) for each in covered]
    for source_id, text in texts.items():
        source, words = usable[source_id], set(terms(text))
        is_decided = any(len(each) >= _SHARED_TERMS and each <= words for each in decided)
        if source.ref in decided_in or is_decided or words & _telling(subject):
            bearing.add(source_id)
    return bearing & prose


def _strangers(texts: dict[UUID, str]) -> set[UUID]:
    """Where most sources have words in common, those that have none of them."""
    words = {source_id: set(filter(str.isalpha, _telling(x))) for source_id, x in texts.items()}
    spread = Counter(word for own in words.values() for word in own)
    common = {word for word, count in spread.items() if count > max(2, len(texts) / 2)}
    return {x for x, own in words.items() if len(common) >= _SHARED_TERMS and not own & common}


def _subject(access: Access, wanted: Wanted) -> str:
    """What the title says beyond the project's name, the type of document and its number."""
    known = set(terms(f"{access.project} {_NO_SUBJECT}"))
    words = (word for word in wanted.subject.split() if not _NUMBERING.fullmatch(word))
    return " ".join(word for word in words if not known.issuperset(terms(word)))


def _telling(text: str) -> set[str]:
    return {term for term in key_terms(text) if not is_light(term)}
