"""The index's table. A write joins the caller's transaction and locks only the rows it names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from pydantic_core import to_json

from whyledger.db.database import WITHOUT_FLUSH, Tx, jsonb
from whyledger.projects.access import MEMBERS
from whyledger.search.items import Item, Scope

ITEMS = """(SELECT item_id, project_id, private_to, session_id, kind, text, at, speaker,
    conversation, valid, replaced_by FROM search_items)"""
"""For other packages' queries to join."""
OPEN_TO_USER = "(private_to IS NULL OR private_to = %(user)s)"
WORK_OF_USER = f"""(%(user)s::text IS NULL OR private_to = %(user)s OR private_to IS NULL
    AND project_id IN (SELECT project_id FROM {MEMBERS} members WHERE user_id = %(user)s))"""
"""Background work that this person may wait for: their own and their projects'. With none, all."""
REMOVALS_KEPT = timedelta(days=30)

# Writers that take their locks in one order cannot deadlock one another.
_NAMED = """item_id IN (SELECT item_id FROM search_items WHERE item_id = ANY(%(ids)s)
                        ORDER BY item_id FOR NO KEY UPDATE)"""
_UNEMBEDDED = f"unembedded(%(embedder)s) WHERE {WORK_OF_USER}"


@dataclass(frozen=True)
class Restated:
    item_id: UUID
    at: datetime
    speaker: str | None = None
    position: int | None = None


def add(tx: Tx, items: Iterable[Item]) -> None:
    """Index the items. A known one gets the new text, time and speaker, and keeps its validity."""
    if unique := {item.item_id: item for item in items}:
        tx.run(
            """INSERT INTO search_items AS known (item_id, private_to, project_id, session_id, kind,
                   text, at, speaker, conversation, position, valid)
               SELECT item_id, private_to, project_id, session_id, kind,
                   text, at, speaker, conversation, position, tstzmultirange(tstzrange(at, NULL))
               FROM jsonb_populate_recordset(NULL::search_items, %s) ORDER BY item_id
               ON CONFLICT (item_id) DO UPDATE
               SET text = excluded.text, at = excluded.at, speaker = excluded.speaker,
                   embedder = CASE WHEN known.text = excluded.text THEN known.embedder ELSE '' END,
                   embedding = CASE WHEN known.text = excluded.text THEN known.embedding END
               WHERE known.private_to IS NOT DISTINCT FROM excluded.private_to
                 AND (known.text, known.at, known.speaker)
                     IS DISTINCT FROM (excluded.text, excluded.at, excluded.speaker)""",
            (jsonb(list(unique.values())),),
        )


def restate(tx: Tx, items: Sequence[Restated]) -> None:
    """Correct when items were said, by whom and in what order. They are valid from the new time."""
    tx.run(
        """UPDATE search_items AS item
           SET at = new.at, speaker = new.speaker, position = new.position,
               valid = CASE WHEN new.at = item.at THEN item.valid ELSE
                   (item.valid + tstzmultirange(tstzrange(least(new.at, item.at), item.at)))
                   * tstzmultirange(tstzrange(new.at, NULL)) END
           FROM jsonb_populate_recordset(NULL::search_items, %s) AS new
           WHERE item.item_id = new.item_id""",
        (jsonb(items),),
    )


def remove(tx: Tx, item_ids: Iterable[UUID]) -> None:
    tx.run(f"DELETE FROM search_items WHERE {_NAMED}", {"ids": list(item_ids)})


def expire_removals(tx: Tx) -> None:
    tx.run("DELETE FROM search_removals WHERE at < now() - %s", (REMOVALS_KEPT,))


def close(tx: Tx, item_ids: Iterable[UUID], at: datetime, replaced_by: UUID | None = None) -> None:
    """End the items' validity. From then on their words lead to `replaced_by`."""
    tx.run(
        f"""UPDATE search_items
            SET valid = valid - tstzmultirange(tstzrange(%(at)s, NULL)), replaced_by = %(by)s
            WHERE {_NAMED}""",
        {"ids": list(item_ids), "at": at, "by": replaced_by},
    )


def reopen(tx: Tx, item_ids: Iterable[UUID], at: datetime) -> None:
    """Make closed items valid again from `at` on."""
    tx.run(
        f"""UPDATE search_items
            SET valid = valid + tstzmultirange(tstzrange(%(at)s, NULL)), replaced_by = NULL
            WHERE {_NAMED}""",
        {"ids": list(item_ids), "at": at},
    )


def outdate(tx: Tx, item_ids: Iterable[UUID], replaced_by: UUID | None) -> None:
    """Keep the items visible, but always below `replaced_by`. None undoes that."""
    tx.run(
        f"UPDATE search_items SET replaced_by = %(by)s WHERE {_NAMED}",
        {"ids": list(item_ids), "by": replaced_by},
    )


def shown(tx: Tx, scope: Scope, item_ids: list[UUID]) -> dict[UUID, dict[str, Any]]:
    """What a hit shows of each item that is in scope."""
    rows = tx.rows(
        f"""SELECT item_id, kind, text, at, speaker, conversation, position, project_id, session_id
            FROM unnest(%(ids)s::uuid[]) AS wanted (id),
                 LATERAL (SELECT * FROM search_items WHERE item_id = id LIMIT 1) AS item
            WHERE {OPEN_TO_USER} AND (project_id IS NULL OR project_id = ANY(%(projects)s))""",
        scope.params | {"ids": item_ids},
    )
    return {row["item_id"]: row for row in rows}


def count_unembedded(tx: Tx, embedder: str, user_id: str | None) -> int:
    params = {"embedder": embedder, "user": user_id}
    return int(tx.value(f"SELECT count(*) FROM {_UNEMBEDDED}", params))


def unembedded(
    tx: Tx, embedder: str, user_id: str | None, limit: int, conversation: str | None = None
) -> dict[UUID, str]:
    """The texts that wait for this embedder, newest first."""
    rows = tx.rows(
        f"""SELECT item_id, (SELECT text FROM search_items s WHERE s.item_id = newest.item_id)
            FROM (SELECT item_id FROM {_UNEMBEDDED}
                    AND (%(conversation)s::text IS NULL OR conversation = %(conversation)s)
                  ORDER BY row_num DESC LIMIT %(limit)s) newest""",
        {"embedder": embedder, "user": user_id, "limit": limit, "conversation": conversation},
    )
    return {row["item_id"]: row["text"] for row in rows}


def save_embeddings(
    tx: Tx, embedder: str, texts: Mapping[UUID, str], vectors: Sequence[list[float]]
) -> None:
    """Store each vector if its text still stands. A row that is locked waits for the next batch."""
    made = [
        {"item_id": item_id, "text": text, "embedding": vector}
        for (item_id, text), vector in zip(texts.items(), vectors, strict=True)
    ]
    tx.run(
        f"""UPDATE search_items AS item SET embedder = %(embedder)s, embedding = made.embedding
           FROM json_to_recordset(%(made)s) AS made (item_id uuid, text text, embedding halfvec)
           WHERE item.item_id = made.item_id AND item.text = made.text
             AND item.item_id IN (SELECT item_id FROM search_items WHERE item_id = ANY(%(ids)s)
                                  AND embedder <> %(embedder)s FOR NO KEY UPDATE SKIP LOCKED)
           RETURNING {WITHOUT_FLUSH}""",
        {"embedder": embedder, "made": to_json(made).decode(), "ids": list(texts)},
    )
