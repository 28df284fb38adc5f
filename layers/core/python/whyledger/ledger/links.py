"""What decisions have to do with one another, and which state of the other the PM has seen.

Whether a link needs an answer is derived from that and never stored, so an undo clears it.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Self
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.ledger.statements import Recorded, Statement
from whyledger.projects.access import Access


class Link(DeferredModel):
    """The table's columns say what each field holds."""

    decision_id: UUID
    other_id: UUID
    by_hand: bool = False
    in_reason: bool = False
    rested_on: list[UUID]
    seen: list[str] = []
    resembles: str | None = None
    nearness: float = 0
    kept_both: list[str] = []

    @classmethod
    def between(cls, decision_id: UUID, other_id: UUID) -> Self:
        return cls(decision_id=decision_id, other_id=other_id, rested_on=[other_id])

    @property
    def is_recorded(self) -> bool:
        return self.by_hand or self.in_reason

    def target(self, states: "States") -> UUID:
        """What it rests on now. `DEPENDS_ON` is the same rule for a query."""
        in_force = [each for each in self.rested_on if states[each].status == "active"]
        return (in_force or self.rested_on)[-1]


class Rivals(NamedTuple):
    """Two decisions' numbers, and what their link says of their likeness."""

    newer: int
    older: int
    resembles: str | None
    nearness: float
    kept_both: list[str]


States = Mapping[UUID, Recorded]

DEPENDS_ON = """ARRAY(
    SELECT decision_id FROM (
        SELECT DISTINCT target.* FROM decision_links l, LATERAL (
            SELECT decision_id, number, superseded_by FROM decisions
            WHERE decision_id = ANY(l.rested_on)
            ORDER BY status = 'active' DESC, array_position(l.rested_on, decision_id) DESC
            LIMIT 1) target
        WHERE l.decision_id = d.decision_id AND (l.by_hand OR l.in_reason)) targets
    WHERE superseded_by IS DISTINCT FROM d.decision_id ORDER BY number)"""
"""Of the decision `d`. It does not rest on one that it has replaced."""


def chain(states: States, decision_id: UUID) -> list[Recorded]:
    """The decision, then each that took its place. The last one says how it stands."""
    found = [states[decision_id]]
    while (later := found[-1].superseded_by) and states[later] not in found:
        found.append(states[later])
    return found


def mark(of: Statement) -> str:
    """A wording in force is the same state each time. Each ending is a new one."""
    if of.status == "active":
        return f"{of.decision_id}:{of.summary_version}"
    return f"{of.decision_id}@{of.changed_in}"


def wordings(one: Statement, other: Statement) -> str:
    """Names the summaries that two decisions have now, whichever is given first."""
    pair = (one, other) if one.number < other.number else (other, one)
    return f"{pair[0].summary_version}:{pair[1].summary_version}"


def resting_in(tx: Tx, access: Access) -> list[Link]:
    """All but those that only say that two are alike, which may be thousands."""
    sql = """SELECT * FROM decision_links WHERE project_id = %s
             AND (by_hand OR in_reason OR seen <> '{}' OR kept_both <> '{}')"""
    return tx.all(Link, sql, (access.project_id,))


def of(tx: Tx, access: Access, decision_id: UUID) -> list[Link]:
    sql = "SELECT * FROM decision_links WHERE decision_id = %s AND project_id = %s"
    return tx.all(Link, sql, (decision_id, access.project_id))


def rivals(tx: Tx, access: Access, ids: Collection[UUID]) -> list[Rivals]:
    """Where one of these is like an earlier one, or was kept beside another."""
    rows = tx.rows(
        """SELECT greatest(own.number, other.number) AS newer,
               least(own.number, other.number) AS older, resembles, nearness, kept_both
           FROM decision_links l,
               LATERAL (SELECT number FROM decisions WHERE decision_id = l.decision_id LIMIT 1) own,
               LATERAL (SELECT number FROM decisions WHERE decision_id = other_id LIMIT 1) other
           WHERE l.project_id = %(project)s
             AND (l.decision_id = ANY(%(ids)s) AND (resembles IS NOT NULL OR kept_both <> '{}')
                 OR other_id = ANY(%(ids)s) AND kept_both <> '{}')""",
        {"project": access.project_id, "ids": list(ids)},
    )
    return [Rivals(**row) for row in rows]


def note_alike(
    tx: Tx, decision_id: UUID, summary: str, others: Iterable[tuple[UUID, str, float]]
) -> None:
    """Each other's id, summary and nearness. A summary that no longer stands is passed over."""
    rows = [dict(zip(("id", "summary", "nearness"), each, strict=True)) for each in others]
    if rows:
        tx.run(
            """INSERT INTO decision_links (
                   decision_id, other_id, project_id, rested_on, resembles, nearness)
               SELECT newer.decision_id, older.decision_id, newer.project_id,
                   ARRAY[older.decision_id], older.summary_version || ':' || newer.summary_version,
                   near.nearness
               FROM jsonb_to_recordset(%(near)s) AS near (id uuid, summary text, nearness real)
                   JOIN decisions newer ON newer.decision_id IN (near.id, %(id)s)
                   JOIN decisions older ON older.decision_id IN (near.id, %(id)s)
               WHERE older.number < newer.number
                 AND ARRAY[older.summary, newer.summary] @> ARRAY[near.summary, %(summary)s]
               ORDER BY 1, 2
               ON CONFLICT (decision_id, other_id) DO UPDATE
               SET resembles = excluded.resembles, nearness = excluded.nearness""",
            {"id": decision_id, "summary": summary, "near": jsonb(rows)},
        )


def save(tx: Tx, access: Access, links: Iterable[Link]) -> None:
    """Under the project's lock."""
    if rows := [each.model_dump(mode="json") | {"project_id": access.project_id} for each in links]:
        tx.run(
            """INSERT INTO decision_links
               SELECT * FROM jsonb_populate_recordset(NULL::decision_links, %s)
               ON CONFLICT (decision_id, other_id) DO UPDATE SET
                   by_hand = excluded.by_hand, in_reason = excluded.in_reason,
                   rested_on = excluded.rested_on, seen = excluded.seen,
                   kept_both = excluded.kept_both""",
            (jsonb(rows),),
        )


def erase(tx: Tx, access: Access, decision_ids: Collection[UUID]) -> None:
    """Links to them stay, so that the PM is asked about what rested on them."""
    sql = "DELETE FROM decision_links WHERE decision_id = ANY(%s) AND project_id = %s"
    tx.run(sql, (list(decision_ids), access.project_id))


def path(links: Iterable[Link], start: UUID, end: UUID) -> list[UUID]:
    """A shortest way from one decision to another along recorded links; empty if there is none."""
    onward: dict[UUID, list[UUID]] = {}
    for link in links:
        if link.is_recorded:
            onward.setdefault(link.decision_id, []).extend(link.rested_on)
    ways = {start: [start]}
    for at in (reached := [start]):
        for step in onward.get(at, ()):
            if step not in ways:
                ways[step] = [*ways[at], step]
                reached.append(step)
    return ways.get(end, [])
