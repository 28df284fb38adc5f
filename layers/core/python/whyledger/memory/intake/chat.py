"""A session's finished turns become L1 items."""

import re
from uuid import UUID

from whyledger import moments
from whyledger.db.database import Tx
from whyledger.ledger import long_term
from whyledger.memory import store
from whyledger.memory.items import NewItem, Place, conversation_of
from whyledger.memory.preferences import settings
from whyledger.memory.tiers import turns
from whyledger.memory.tuning import Tuning
from whyledger.search import store as index

# Other commands state nothing. Kept, a question would be the best match when it is asked again.
_STATES_NOTHING = re.compile(
    r"\s*/(?!(?:decide|constraint|change|question|resolve|goal)\b)[a-z]+(?:\s|$)", re.IGNORECASE
)


def take_in(tx: Tx, tuning: Tuning, project_id: UUID) -> None:
    """Only the PM's own words are kept, and as theirs alone: a reply may hold recalled text."""
    by_session: dict[tuple[str, UUID], list[NewItem]] = {}
    for turn in long_term.take_finished_turns(tx, project_id):
        if turn.option_id is None and not _STATES_NOTHING.match(turn.text):
            by_session.setdefault((turn.user_id, turn.session_id), []).append(_item(turn))
    for (user_id, session_id), items in by_session.items():
        place = Place(project_id, user_id, session_id)
        store.add(tx, "memory", place, items)
        _name_as_sources(tx, [item.item_id for item in items])
        spoken = [item for item in items if item.type == turns.SPOKEN]
        if spoken and settings.get(tx, user_id).of("orchestrator").long_term:
            turns.request_extraction(tx, tuning, place, spoken, tuning.extract_after_seconds)


def _item(turn: long_term.FinishedTurn) -> NewItem:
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
        day=moments.day_of(turn.created_at),
    )


def _name_as_sources(tx: Tx, turn_ids: list[UUID]) -> None:
    """The decisions and facts that a turn stored reach memory before the turn itself does."""
    rows = tx.rows(
        f"""WITH waiting AS (
               SELECT item_id, origin_id::uuid AS turn_id FROM memory_items
               WHERE tier = 'L2' AND origin_kind = 'turn' AND origin_id = ANY(%(ids)s::text[])),
           named AS (
               UPDATE memory_items m SET origin_kind = NULL, origin_id = NULL FROM waiting
               WHERE m.item_id = waiting.item_id)
           INSERT INTO memory_sources
           SELECT item_id, turn_id, true FROM waiting
           UNION ALL SELECT item_id, turn_id, false FROM {long_term.RECORDINGS} recorded
               JOIN memory_items ON item_id = decision_id
           WHERE turn_id = ANY(%(ids)s)
           RETURNING source_id, (
               SELECT replaced_by FROM {index.ITEMS} s
               WHERE s.item_id = memory_sources.item_id)""",
        {"ids": turn_ids},
    )
    for row in rows:
        if row["replaced_by"]:
            index.outdate(tx, [row["source_id"]], row["replaced_by"])
