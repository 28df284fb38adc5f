"""The words of a source that a decision was taken from. They go when those are forgotten."""

from collections.abc import Collection
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access


class Dissent(DeferredModel):
    speaker: str | None = None
    quote: str


class Origin(DeferredModel):
    source_id: UUID
    ref: str
    title: str
    quote: str
    version: int = Field(description="Of the source.")
    turn_id: UUID
    dissent: list[Dissent] = Field(default=[], description="What was said against it.")


OF_DECISION = """(SELECT json_build_object(
        'source_id', source_id, 'ref', 'S-' || o.number, 'title', title, 'quote', quote,
        'version', o.version, 'turn_id', turn_id, 'dissent', dissent)
    FROM decision_origins o WHERE o.decision_id = d.decision_id) AS source"""
"""A column of a query in which the decisions are `d`."""


def add(tx: Tx, decision_id: UUID, origin: Origin, turn_ids: Collection[UUID]) -> None:
    tx.run(
        """INSERT INTO decision_origins
           VALUES (%(id)s, %(source_id)s, %(number)s, %(title)s, %(version)s, %(turn_id)s,
                   %(turn_ids)s, %(quote)s, %(dissent)s) ON CONFLICT DO NOTHING""",
        vars(origin)
        | {
            "id": decision_id,
            "number": references.number_in(origin.ref),
            "turn_ids": list(turn_ids),
            "dissent": jsonb(origin.dissent),
        },
    )


def taken_from(tx: Tx, source_id: UUID) -> list[UUID]:
    return tx.values("SELECT decision_id FROM decision_origins WHERE source_id = %s", (source_id,))


def remove(tx: Tx, decision_ids: Collection[UUID]) -> None:
    tx.run("DELETE FROM decision_origins WHERE decision_id = ANY(%s)", (list(decision_ids),))


def forget_turns(tx: Tx, turn_ids: Collection[UUID]) -> None:
    tx.run("DELETE FROM decision_origins WHERE turn_ids && %s::uuid[]", (list(turn_ids),))


def ended_turns(tx: Tx, access: Access) -> set[UUID]:
    """The turns that decisions which are no longer in force were taken from."""
    sql = """SELECT unnest(turn_ids) FROM decision_origins JOIN decisions USING (decision_id)
             WHERE project_id = %s AND status IN ('superseded', 'retracted')"""
    return set(tx.values(sql, (access.project_id,)))
