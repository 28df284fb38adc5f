"""The decisions whose summaries are nearest in meaning to one decision's."""

from uuid import UUID

from whyledger.db.database import Tx
from whyledger.search.views import SUMMARY

EMBEDDED_SUMMARIES = f"""(SELECT conversation, text FROM search_items
    WHERE kind = 'view' AND position = {SUMMARY} AND embedding IS NOT NULL AND embedder <> '')"""
"""For other packages' queries to join. `conversation` is the decision's id."""


def of(tx: Tx, decision_id: UUID, least: float, limit: int) -> list[tuple[UUID, str, float]]:
    """Each one's id, summary and cosine, nearest first. Replaced ones are left out."""
    # With `=` on the embedder, the planner reads its index, which lists every item there is.
    rows = tx.rows(
        f"""WITH own AS MATERIALIZED (
                SELECT project_id, embedder, embedding FROM search_items
                WHERE kind = 'view' AND position = {SUMMARY} AND conversation = %(id)s)
            SELECT * FROM (
                SELECT conversation::uuid, text, 1 - (other.embedding <=> own.embedding) AS cosine
                FROM own JOIN search_items other USING (project_id)
                WHERE kind = 'view' AND position = {SUMMARY} AND conversation <> %(id)s
                  AND replaced_by IS NULL AND other.embedder IS NOT DISTINCT FROM own.embedder
                OFFSET 0) measured
            WHERE cosine >= %(least)s ORDER BY cosine DESC LIMIT %(limit)s""",
        {"id": str(decision_id), "least": least, "limit": limit},
    )
    return [(row["conversation"], row["text"], row["cosine"]) for row in rows]
