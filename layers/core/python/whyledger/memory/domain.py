"""Domain knowledge: L4 items that an operator shares with every user."""

from datetime import UTC, datetime
from uuid import UUID

from pydantic import BaseModel

from whyledger.db.database import Tx
from whyledger.errors import Invalid, NotFound
from whyledger.memory import store
from whyledger.memory.items import KnowledgeType, NewItem, Place
from whyledger.search import passages, wording
from whyledger.search import store as index


class Collection(BaseModel):
    name: str
    items: int


def load(tx: Tx, name: str, markdown: str, type: KnowledgeType) -> int:
    """Share a document's passages under `name`, in place of what that name held."""
    items = {}
    for passage in passages.split(markdown):
        item_id = wording.identity(None, name, passage.titled)
        items[item_id] = NewItem(
            item_id,
            "L4",
            type,
            passage.titled,
            datetime.now(UTC),
            agent="operator",
            title=name,
            origin_kind="file",
            origin_id=name,
            fingerprints=(wording.fingerprint(None, passage.titled),),
        )
    if not items:
        raise Invalid("The document has no text to share.")
    _drop(tx, name, keep=set(items))
    store.add(tx, "distillation", Place(None), list(items.values()))
    return len(items)


def remove(tx: Tx, name: str) -> int:
    if removed := _drop(tx, name, keep=set()):
        return removed
    raise NotFound(f"No domain knowledge is loaded under the name {name}.")


def collections(tx: Tx) -> list[Collection]:
    return tx.all(
        Collection,
        """SELECT origin_id AS name, count(*) AS items FROM memory_items
           WHERE project_id IS NULL GROUP BY origin_id ORDER BY origin_id""",
    )


def _drop(tx: Tx, name: str, keep: set[UUID]) -> int:
    tx.run("SELECT pg_advisory_xact_lock(hashtext('whyledger domain knowledge'))")
    sql = "SELECT item_id FROM memory_items WHERE project_id IS NULL AND origin_id = %s"
    gone = set(tx.values(sql, (name,))) - keep
    if gone:
        index.remove(tx, gone)
        tx.run("DELETE FROM memory_syntheses")
    return len(gone)
