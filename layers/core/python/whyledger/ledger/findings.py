"""A session's research findings. An entry names its passages, and its words are an excerpt."""

from datetime import datetime
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import renderer
from whyledger.ledger.entries import Citation
from whyledger.ledger.long_term import FINDINGS


class Finding(DeferredModel):
    id: UUID
    summary: str
    sources: list[Citation]
    found_at: datetime


def of_session(tx: Tx, session_id: UUID) -> list[Finding]:
    """Oldest first, without those whose passages have been forgotten or erased."""
    rows = tx.rows(
        f"""SELECT entry_id AS id, summary, coalesce(payload -> 'sources', '[]') AS sources,
               timestamp AS found_at
           FROM {FINDINGS} f WHERE session_id = %s ORDER BY sequence_num""",
        (session_id,),
    )
    return [Finding(**row) for row in renderer.mapped(renderer.filled(tx, rows), str)]
