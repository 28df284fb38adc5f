"""A session's finished turns become L1 items."""

import re
from datetime import UTC, datetime
from uuid import UUID

from pydantic import BaseModel

from whyledger.db.database import Tx
from whyledger.memory import store
from whyledger.memory.items import NewItem, Place, conversation_of
from whyledger.memory.preferences import settings
from whyledger.memory.tiers import turns
from whyledger.memory.tuning import Tuning
from whyledger.search import store as index

# Other commands state nothing. Kept, a question would be the best match for its next asking.
_STATES_NOTHING = re.compile(
    r"\s*/(?!(?:decide|constraint|change|question|resolve|goal)\b)[a-z]+(?:\s|$)", re.IGNORECASE
)


class _Finished(BaseModel):
    session_id: UUID
    turn_id: UUID
    turn_number: int
    text: str
    option_id: UUID | None
    created_at: datetime


def take_in(tx: Tx, tuning: Tuning, user_id: str, project_id: UUID) -> None:
    """Only the PM's own words are kept: a reply may hold recalled text."""
    finished = tx.all(
        _Finished,
        """UPDATE turns t SET remembered = true FROM sessions s
           WHERE s.project_id = %s AND t.session_id = s.session_id
             AND finished_at IS NOT NULL AND NOT remembered
           RETURNING t.session_id, turn_id, turn_number, text, option_id, t.created_at""",
        (project_id,),
    )
    by_session: dict[UUID, list[NewItem]] = {}
    for turn in sorted(finished, key=lambda turn: turn.turn_number):
        if turn.option_id is None and not _STATES_NOTHING.match(turn.text):
            by_session.setdefault(turn.session_id, []).append(_item(turn))
    for session_id, items in by_session.items():
        store.add(tx, "memory", Place(user_id, project_id, session_id), items)
    if kept := [item for items in by_session.values() for item in items]:
        _name_as_sources(tx, [item.item_id for item in kept])
    spoken = [item for item in kept if item.type == turns.SPOKEN]
    if spoken and settings.get(tx, user_id).long_term:
        wait = tuning.extract_after_seconds
        turns.request_extraction(tx, tuning, user_id, project_id, spoken, wait)


def _item(turn: _Finished) -> NewItem:
    return NewItem(
        turn.turn_id,
        "L1",
        "command" if turn.text.lstrip().startswith("/") else turns.SPOKEN,
        turn.text,
        turn.created_at,
        title="Conversation",
        origin_kind="session",
        origin_id=str(turn.session_id),
        speaker="PM",
        conversation=conversation_of(turn.session_id),
        position=turn.turn_number,
        day=turn.created_at.astimezone(UTC).date(),
    )


def _name_as_sources(tx: Tx, turn_ids: list[UUID]) -> None:
    """The decisions and facts that a turn stored reach memory before the turn itself does."""
    rows = tx.rows(
        """WITH waiting AS (
               SELECT item_id, origin_id::uuid AS turn_id FROM memory_items
               WHERE tier = 'L2' AND origin_kind = 'turn' AND origin_id = ANY(%(ids)s::text[])),
           named AS (
               UPDATE memory_items m SET origin_kind = NULL, origin_id = NULL FROM waiting
               WHERE m.item_id = waiting.item_id)
           INSERT INTO memory_sources
           SELECT item_id, turn_id, true FROM waiting
           UNION ALL SELECT item_id, turn_id, false FROM session_events
               JOIN memory_items ON item_id = (body ->> 'decision_id')::uuid
           WHERE turn_id = ANY(%(ids)s) AND body ->> 'change' = 'recorded'
           RETURNING source_id, (
               SELECT replaced_by FROM search_items s WHERE s.item_id = memory_sources.item_id)""",
        {"ids": turn_ids},
    )
    for row in rows:
        if row["replaced_by"]:
            index.outdate(tx, [row["source_id"]], row["replaced_by"])
