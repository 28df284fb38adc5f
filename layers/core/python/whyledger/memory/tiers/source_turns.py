"""Memory follows a source: its turns' times, speakers and order, and whether they still hold."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.memory import store
from whyledger.memory.tiers import lineage
from whyledger.projects.access import Access
from whyledger.search import store as index
from whyledger.search.store import Restated
from whyledger.sources import proposal_rows, sources, versions
from whyledger.sources.sources import Source

_FACTS_OF_TURNS = f"""
    FROM {store.JOINED} JOIN memory_sources l USING (item_id)
    WHERE l.source_id = ANY(%(turns)s) AND m.tier = 'L2' AND {store.LEARNED}"""


def set_in_force(tx: Tx, access: Access, source_id: UUID, in_force: bool) -> None:
    """Make a source of a locked project history, or current again."""
    if sources.get(tx, access, source_id).in_force != in_force:
        versions.set_in_force(tx, source_id, in_force)
        follow(tx, access, source_id)


def follow(tx: Tx, access: Access, source_id: UUID) -> None:
    """Call with the project locked, after any change to the source."""
    source, now = sources.get(tx, access, source_id), datetime.now(UTC)
    listed = {turn.turn_id: turn for turn in sources.all_turns(tx, access, source_id)}
    rows = tx.rows(
        f"""SELECT item_id, s.at, s.speaker, m.position, m.day, m.learned_at, {store.HOLDS} AS holds
            FROM {store.JOINED} WHERE item_id = ANY(%s)""",
        (list(listed),),
    )
    history = proposal_rows.history_in(tx, [source_id])
    restated, days = [], {}
    ending: list[UUID] = []
    returning: list[UUID] = []
    for row in rows:
        turn = listed[row["item_id"]]
        at = turn.timestamp or (row["learned_at"] if row["day"] else row["at"])
        moved = at != row["at"] or bool(turn.timestamp) != bool(row["day"])
        if moved or (turn.speaker, turn.position) != (row["speaker"], row["position"]):
            restated.append(Restated(turn.turn_id, at, turn.speaker, turn.position))
            days[turn.turn_id] = _day_of(source, turn.timestamp) if moved else row["day"]
        holds = source.in_force and turn.version == source.version and turn.turn_id not in history
        if holds != row["holds"]:
            (returning if holds else ending).append(turn.turn_id)
    index.restate(tx, [*restated, *_moving_with(tx, restated)])
    tx.run(
        """UPDATE memory_items m SET position = new.position, day = new.day
           FROM jsonb_to_recordset(%s) new (item_id uuid, position bigint, day date)
           WHERE m.item_id = new.item_id""",
        (jsonb([vars(each) | {"day": days[each.item_id]} for each in restated]),),
    )
    index.reopen(tx, returning, now)
    index.close(tx, ending, now)
    for fact_id in _facts_ended_with(tx, returning):
        lineage.reopen(tx, fact_id, now)
    for fact_id in _facts_resting_only_on(tx, ending):
        lineage.close(tx, fact_id, now, None)


def _day_of(source: Source, said_at: datetime | None) -> date | None:
    if said_at and source.held_at and source.held_on:
        return source.held_on + (said_at - source.held_at)
    return None


def _moving_with(tx: Tx, origins: Collection[Restated]) -> list[Restated]:
    """A fact has the time of its turn, an episode that of a fact, and knowledge an episode's."""
    times = {each.item_id: each.at for each in origins}
    rows = tx.rows(
        f"""SELECT DISTINCT ON (item_id) item_id, l.source_id
            FROM {store.JOINED} JOIN memory_sources l USING (item_id)
            WHERE l.source_id = ANY(%s) AND l.derived AND {store.LEARNED}
              AND s.at = (SELECT at FROM {index.ITEMS} t WHERE t.item_id = l.source_id)""",
        (list(times),),
    )
    moved = [Restated(row["item_id"], times[row["source_id"]]) for row in rows]
    return [*moved, *_moving_with(tx, moved)] if moved else []


def _facts_resting_only_on(tx: Tx, turn_ids: list[UUID]) -> list[UUID]:
    return tx.values(
        f"""SELECT DISTINCT item_id {_FACTS_OF_TURNS} AND {store.HOLDS} AND NOT EXISTS (
                SELECT FROM memory_sources other JOIN {index.ITEMS} t ON t.item_id = other.source_id
                WHERE other.item_id = m.item_id AND upper_inf(t.valid))""",
        {"turns": turn_ids},
    )


def _facts_ended_with(tx: Tx, turn_ids: list[UUID]) -> list[UUID]:
    sql = f"SELECT DISTINCT item_id {_FACTS_OF_TURNS} AND {store.UNSUPPORTED}"
    return tx.values(sql, {"turns": turn_ids})
