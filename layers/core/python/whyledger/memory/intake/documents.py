"""What memory is handed of artifacts: their text for research, and remarks that may hold decisions.

Handing over is one write in the artifact's own transaction. The work on it follows later.
"""

from datetime import datetime
from typing import Literal
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger.project_ledger import Change
from whyledger.memory import store
from whyledger.memory.engines import jobs
from whyledger.memory.items import NewItem, Place
from whyledger.projects.access import Access
from whyledger.search import passages, wording
from whyledger.search import store as index

RemarkKind = Literal["review", "edit"]


class Remark(DeferredModel):
    """A review's feedback, or the lines that a hand edit added."""

    artifact_id: UUID
    title: str | None
    found_in: RemarkKind
    text: str


class _Document(DeferredModel):
    artifact_id: UUID
    title: str
    new_text: str
    written_at: datetime


def set_text(change: Change, artifact_id: UUID, title: str, text: str, at: datetime) -> None:
    """Research quotes this from now on, and nothing of the artifact if it is empty."""
    change.tx.run(
        """INSERT INTO memory_documents (artifact_id, project_id, title, new_text, written_at)
           VALUES (%s, %s, %s, %s, %s) ON CONFLICT (artifact_id) DO UPDATE
           SET title = excluded.title, new_text = excluded.new_text,
               written_at = excluded.written_at""",
        (artifact_id, change.access.project_id, title, text, at),
    )


def add_remark(tx: Tx, access: Access, artifact_id: UUID, found_in: RemarkKind, text: str) -> None:
    if text.strip():
        remark_id = tx.value(
            """INSERT INTO memory_remarks (artifact_id, found_in, text) VALUES (%s, %s, %s)
               RETURNING remark_id""",
            (artifact_id, found_in, text.strip()),
        )
        jobs.request(tx, Place(access.project_id), "propose", str(remark_id))


def remark(tx: Tx, remark_id: UUID) -> Remark | None:
    sql = """SELECT r.*, title FROM memory_remarks r LEFT JOIN memory_documents USING (artifact_id)
             WHERE remark_id = %s"""
    return tx.first(Remark, sql, (remark_id,))


def drop_remark(tx: Tx, remark_id: UUID) -> bool:
    """Whether it was still there."""
    return bool(tx.run("DELETE FROM memory_remarks WHERE remark_id = %s", (remark_id,)))


def take_in(tx: Tx, project_id: UUID) -> None:
    waiting = "project_id = %s AND new_text IS NOT NULL"
    documents = tx.all(_Document, f"SELECT * FROM memory_documents WHERE {waiting}", (project_id,))
    for document in documents:
        _replace_passages(tx, project_id, document)
    if documents:
        tx.run(f"UPDATE memory_documents SET new_text = NULL WHERE {waiting}", (project_id,))


def _replace_passages(tx: Tx, project_id: UUID, document: _Document) -> None:
    """A passage's id follows from its text, so one that is unchanged is not embedded again."""
    from whyledger.documents.private_parts import without_private

    items = {}
    for passage in passages.split(without_private(document.new_text)):
        item_id = wording.identity(project_id, document.artifact_id, passage.titled)
        items[item_id] = NewItem(
            item_id,
            "document",
            "passage",
            passage.titled,
            document.written_at,
            title=document.title,
            origin_kind="artifact",
            origin_id=str(document.artifact_id),
        )
    sql = "SELECT item_id FROM memory_items WHERE tier = 'document' AND origin_id = %s"
    index.remove(tx, set(tx.values(sql, (str(document.artifact_id),))) - set(items))
    store.add(tx, "memory", Place(project_id), list(items.values()))
