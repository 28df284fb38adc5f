"""L1: turns, whether imported, appended by an agent or spoken in a session."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.errors import Conflict
from whyledger.memory import messages, store
from whyledger.memory.engines import jobs
from whyledger.memory.items import Imported, MemoryItem, NewItem, Place
from whyledger.memory.tiers import source_turns
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.search import wording
from whyledger.search.store import ITEMS, OPEN_TO_USER
from whyledger.sources import versions
from whyledger.sources.held import Held
from whyledger.sources.new_turns import NewTurn
from whyledger.sources.versions import Listed

SPOKEN = "message"
"""The type of a person's own words, which alone can become facts."""


def add(
    tx: Tx,
    tuning: Tuning,
    access: Access,
    turns: Sequence[NewTurn],
    *,
    private: bool = False,
    session_id: UUID | None = None,
    wait_seconds: float = 0,
) -> tuple[Imported, list[UUID]]:
    """Append those turns that are neither known nor forgotten. Gives the id of every turn too.

    A conversation that is not private is a source of the project.
    """
    if not private:
        access.require("editor")
    place = Place(access.project_id, access.user_id if private else None, session_id)
    projects.lock(tx, access.project_id)
    ids, unique = _identify(tx, access, place, turns)
    last = _last_positions(tx, place, {turn.conversation for turn in unique.values()})
    now = datetime.now(UTC)
    items = []
    for item_id, turn in unique.items():
        # A session numbers its own turns, and an agent's notes go between them.
        last[turn.conversation] += session_id is None
        items.append(
            NewItem(
                item_id,
                "L1",
                "reply" if turn.from_agent else SPOKEN,
                turn.text,
                turn.timestamp or now,
                origin_kind="import",
                origin_id=turn.conversation,
                external_id=turn.external_id,
                speaker=turn.speaker,
                conversation=turn.conversation,
                position=last[turn.conversation],
                day=turn.timestamp.date() if turn.timestamp else None,
            )
        )
    store.add(tx, "memory", place, items)
    if not private:
        for conversation in dict.fromkeys(turn.conversation for turn in unique.values()):
            said = [item for item in items if item.conversation == conversation]
            _append_to_source(tx, access, conversation, said)
    request_extraction(tx, tuning, place, items, wait_seconds)
    if items:
        messages.wake_worker(tx, access.user_id)
    return Imported(imported=len(items), skipped=len(turns) - len(items)), ids


def _append_to_source(tx: Tx, access: Access, conversation: str, said: list[NewItem]) -> None:
    from whyledger.sources.labelled import proposer

    source = versions.of_conversation(tx, access, conversation) or versions.create(
        tx, access, conversation, "meeting" if any(turn.speaker for turn in said) else "notes"
    )
    began = source.held_at or min((turn.at for turn in said if turn.day), default=None)
    if began and not source.held_at:
        versions.set_date(tx, source.source_id, Held(began))
    listed = [
        Listed(
            turn.item_id,
            turn.position or 0,
            turn.external_id or "",
            turn.speaker,
            versions.seconds_of(turn.at - began) if began and turn.day else None,
        )
        for turn in said
    ]
    versions.append_turns(tx, access, source, listed)
    spoken = [turn for turn in said if turn.type == SPOKEN]
    text = "\n\n".join(": ".join(filter(None, [turn.speaker, turn.text])) for turn in spoken)
    proposer.propose(tx, access, source.source_id, text, [(x.item_id, x.text) for x in spoken])
    if source.corrected:
        source_turns.follow(tx, access, source.source_id)


def _identify(
    tx: Tx, access: Access, place: Place, turns: Sequence[NewTurn]
) -> tuple[list[UUID], dict[UUID, NewTurn]]:
    """Each turn's id, and the turns that are new."""
    pairs = [_ids_of(place, turn) for turn in turns]
    candidates = [each for pair in pairs for each in pair]
    forgotten = store.forgotten(tx, place, candidates)
    rows = tx.rows(
        f"""SELECT item_id, conversation, text, {OPEN_TO_USER} AS open FROM {ITEMS} s
            WHERE item_id = ANY(%(ids)s)""",
        {"ids": candidates, "user": access.user_id},
    )
    texts = {row["item_id"]: row["text"] for row in rows}
    stored_in = {row["item_id"]: row["conversation"] for row in rows if row["open"]}
    ids, new = [], {}
    for turn, (own_id, project_wide_id) in zip(turns, pairs, strict=True):
        earlier = (
            project_wide_id in forgotten or stored_in.get(project_wide_id) == turn.conversation
        )
        item_id = project_wide_id if earlier else own_id
        ids.append(item_id)
        if item_id not in texts and item_id not in forgotten:
            new[item_id], texts[item_id] = turn, turn.text
        elif texts.get(item_id, turn.text) != turn.text:
            raise Conflict(
                f"The conversation “{turn.conversation}” already has a turn “{turn.external_id}” "
                "with other text, so nothing was imported. Give this one an external_id of its "
                "own, or name another conversation.",
                code="turn_differs",
                conversation=turn.conversation,
                external_id=turn.external_id,
            )
    return ids, new


def _ids_of(place: Place, turn: NewTurn) -> tuple[UUID, UUID]:
    key = json.dumps([place.private_to, turn.conversation, turn.external_id])
    own_id = wording.identity(place.project_id, "turn of conversation", key)
    return own_id, released_id(place, turn.external_id)


def released_id(place: Place, external_id: str) -> UUID:
    """A turn's id in release 0.2.0. Of a turn forgotten then, this hash is all that is left."""
    return wording.identity(place.project_id, "turn", external_id)


def request_extraction(
    tx: Tx,
    tuning: Tuning,
    place: Place,
    turns: Sequence[NewItem],
    wait_seconds: float,
) -> None:
    """Neighbouring turns share a job, so a model reads them together and is called less often.

    Turns that wait share one with all that their conversation adds meanwhile.
    """

    def batch_of(turn: NewItem) -> str:
        stretch = None if wait_seconds else ((turn.position or 1) - 1) // tuning.extract_turns
        return str(wording.identity(place.project_id, turn.conversation, stretch))

    spoken = sorted((t for t in turns if t.type == SPOKEN), key=lambda t: t.conversation or "")
    for subject, batch in groupby(spoken, batch_of):
        ids = [turn.item_id for turn in batch]
        jobs.request(tx, place, "extract", subject, ids, wait_seconds, tuning.extract_turns)


def latest(
    tx: Tx,
    tuning: Tuning,
    access: Access,
    conversation: str,
    limit: int | None,
    within: timedelta | None = None,
) -> list[MemoryItem]:
    """The last turns of a conversation, oldest first."""
    found = store.select(
        tx,
        tuning,
        f"""m.tier = 'L1' AND m.project_id = %(project)s AND m.conversation = %(conversation)s
           AND {OPEN_TO_USER} ORDER BY m.position DESC, m.learned_at DESC LIMIT %(limit)s""",
        {
            "project": access.project_id,
            "user": access.user_id,
            "conversation": conversation,
            "limit": limit,
        },
    )
    now = datetime.now(UTC)
    return [turn for turn in found[::-1] if within is None or now - turn.timestamp <= within]


def _last_positions(tx: Tx, place: Place, conversations: set[str]) -> dict[str, int]:
    rows = tx.rows(
        """SELECT name, (SELECT coalesce(max(position), 0) FROM memory_items
                         WHERE tier = 'L1' AND project_id = %s AND conversation = name) AS last
           FROM unnest(%s::text[]) name""",
        (place.project_id, list(conversations)),
    )
    return {row["name"]: row["last"] for row in rows}
