"""L1: turns, whether imported, appended by an agent or spoken in a session."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.memory import messages, store
from whyledger.memory.engines import jobs
from whyledger.memory.items import Imported, MemoryItem, NewItem, Place
from whyledger.memory.tiers import access
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects
from whyledger.search import wording
from whyledger.sources.new_turns import NewTurn

SPOKEN = "message"
"""The type of a person's own words, which alone can become facts."""


def id_of(project_id: UUID, external_id: str) -> UUID:
    return wording.identity(project_id, "turn", external_id)


def bring_in(
    tx: Tx,
    tuning: Tuning,
    role: access.Role,
    user_id: str,
    project_id: UUID,
    turns: Sequence[NewTurn],
    *,
    session_id: UUID | None = None,
    wait_seconds: float = 0,
) -> Imported:
    """Append turns to their conversations, less those that are known or were forgotten."""
    projects.lock(tx, project_id)
    unique: dict[UUID, NewTurn] = {}
    for turn in turns:
        unique.setdefault(id_of(project_id, turn.external_id), turn)
    for known in store.existing(tx, unique) | store.buried(tx, unique):
        del unique[known]
    last = _last_positions(tx, project_id, {turn.conversation for turn in unique.values()})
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
    store.add(tx, role, Place(user_id, project_id, session_id), items)
    request_extraction(tx, tuning, user_id, project_id, items, wait_seconds)
    if items:
        messages.wake_worker(tx, user_id)
    return Imported(imported=len(items), skipped=len(turns) - len(items))


def request_extraction(
    tx: Tx,
    tuning: Tuning,
    user_id: str,
    project_id: UUID,
    turns: Sequence[NewItem],
    wait_seconds: float,
) -> None:
    """Neighbouring turns share a job, so a model reads them together and is called less often."""

    def batch_of(turn: NewItem) -> str:
        stretch = ((turn.position or 1) - 1) // tuning.extract_turns
        return str(wording.identity(project_id, turn.conversation, stretch))

    spoken = sorted((t for t in turns if t.type == SPOKEN), key=lambda t: t.conversation or "")
    for subject, batch in groupby(spoken, batch_of):
        ids = [turn.item_id for turn in batch]
        jobs.request(tx, user_id, project_id, "extract", subject, ids, wait_seconds)


def latest(
    tx: Tx,
    tuning: Tuning,
    project_id: UUID,
    conversation: str,
    limit: int | None,
    within: timedelta | None = None,
) -> list[MemoryItem]:
    """The last turns of a conversation, oldest first."""
    found = store.select(
        tx,
        tuning,
        """m.tier = 'L1' AND m.project_id = %(project)s AND m.conversation = %(conversation)s
           ORDER BY m.position DESC, m.learned_at DESC LIMIT %(limit)s""",
        {"project": project_id, "conversation": conversation, "limit": limit},
    )
    now = datetime.now(UTC)
    return [turn for turn in found[::-1] if within is None or now - turn.timestamp <= within]


def _last_positions(tx: Tx, project_id: UUID, conversations: set[str]) -> dict[str, int]:
    rows = tx.rows(
        """SELECT name, (SELECT coalesce(max(position), 0) FROM memory_items
                         WHERE tier = 'L1' AND project_id = %s AND conversation = name) AS last
           FROM unnest(%s::text[]) name""",
        (project_id, list(conversations)),
    )
    return {row["name"]: row["last"] for row in rows}
