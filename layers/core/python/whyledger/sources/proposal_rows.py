"""Proposals as they are stored. Whoever writes holds the project's lock."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.db.paging import Page, Window, page
from whyledger.db.stamps import Stamped, stamp, unless_known
from whyledger.deferred import DeferredModel
from whyledger.ledger import origins
from whyledger.ledger.decisions import Kind
from whyledger.ledger.long_term import DECISIONS
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql
from whyledger.search.store import ITEMS, OPEN_TO_USER
from whyledger.sources import sources, supersession
from whyledger.sources.supersession import Record

FoundIn = Literal["import", "review", "edit", "suggestion", "pull"]
FoundBy = Literal["label", "model", "person", "member", "comparison"]
Settled = Literal["open", "confirmed", "dismissed"]
ENDED = ("superseded", "rejected")


class Objection(DeferredModel):
    quote: str
    turn_id: UUID | None = None


class NewProposal(DeferredModel):
    proposal_id: UUID
    """It follows from where it was found and from its words, so each is proposed once."""
    private_to: str | None = None
    found_in: FoundIn = "import"
    found_by: FoundBy
    proposed_by: str | None = None
    standing: Literal["accepted", "undecided", "superseded", "rejected", "dropped"] = "accepted"
    source_id: UUID | None = None
    artifact_id: UUID | None = None
    title: str | None = None
    turn_id: UUID | None = None
    reason_turn_id: UUID | None = None
    decider_turn_id: UUID | None = None
    turn_ids: list[UUID] = []
    kind: Kind = "decision"
    summary: str
    quote: str
    reasoning: str | None = None
    rejected_options: list[str] = []
    dissent: list[Objection] = []
    scope: str | None = None
    tags: list[str] = []
    has_own_date: bool = False
    decided_at: datetime | None = None
    decided_by: str | None = None
    record: Record | None = None
    repeats_id: UUID | None = None
    replaces_id: UUID | None = None


class Said(DeferredModel):
    """A turn, as it is in the last version of its source that lists it."""

    speaker: str | None
    timestamp: datetime | None
    version: int
    is_current: bool


class Row(NewProposal):
    status: Settled
    decision_id: UUID | None
    edits: dict[str, Any]
    created_at: datetime
    title: str
    proposed_by_name: str | None
    dismissed_by: str | None
    dismissed_by_name: str | None
    ref: str | None
    speaker: str | None
    turns: dict[UUID, Said]

    @property
    def said(self) -> Said | None:
        return self.turns.get(self.turn_id) if self.turn_id else None

    @property
    def is_dropped(self) -> bool:
        """Its source's current version no longer has it."""
        return self.standing == "dropped" or not self.holds(self.turn_id)

    def holds(self, turn_id: UUID | None) -> bool:
        return turn_id not in self.turns or self.turns[turn_id].is_current

    def speaker_of(self, turn_id: UUID | None) -> str | None:
        return self.turns[turn_id].speaker if turn_id in self.turns else None


class _Key(DeferredModel):
    proposal_id: UUID


_FOUND = list(NewProposal.model_fields)
_rows = Stamped(Row.model_validate_json)

_IS_HISTORY = f"""standing = 'accepted' AND record IS NULL AND replaces_id IS NULL
    AND NOT edits ?| '{{summary,supersedes}}'
    AND CASE WHEN decision_id IS NULL THEN status = 'dismissed' ELSE (decision_id, summary) IN (
        SELECT decision_id, summary FROM {DECISIONS} d
        WHERE project_id = %(project)s AND status <> 'undone') END
    AND proposal_id NOT IN (
        SELECT named
        FROM proposals, unnest(ARRAY[repeats_id, replaces_id, (edits ->> 'supersedes')::uuid]) named
        WHERE project_id = %(project)s AND named IS NOT NULL
          AND (coalesce(repeats_id, replaces_id) IS NOT NULL OR edits ? 'supersedes'))"""
"""Dismissed, or confirmed in the words that its decision has, and it bears on no other proposal."""


def project_of(tx: Tx, proposal_id: UUID) -> UUID | None:
    sql = "SELECT project_id FROM proposals WHERE proposal_id = %s"
    project_id: UUID | None = tx.value(sql, (proposal_id,))
    return project_id


def in_project(
    tx: Tx, access: Access, *, shared_only: bool = False, with_history: bool = True
) -> list[Row]:
    """In the order in which they were found. They are shared, so nothing may change them.

    A row is read again once it, its source or a name in it has changed.
    """
    row = f"""SELECT to_json(r) FROM (
        SELECT {", ".join(f"p.{name}" for name in _FOUND if name != "title")},
            status, decision_id, edits, p.created_at, ref, i.speaker,
            proposed_by_name, dismissed_by, dismissed_by_name,
            coalesce(source_title, p.title, i.conversation, '') AS title,
            (SELECT coalesce(json_object_agg(t.turn_id, t), '{{}}') FROM (
                 SELECT DISTINCT ON (turn_id) turn_id, speaker, timestamp, version, is_current
                 FROM {sources.TURNS} t WHERE turn_id = ANY(p.turn_ids)
                 ORDER BY turn_id, version DESC) t) AS turns
        FROM (SELECT) one LEFT JOIN {ITEMS} i ON item_id = p.turn_id) r"""
    sql = f"""SELECT stamp, {unless_known(row)} FROM (
                  SELECT p.*, s.ref, s.title AS source_title, named.*, hashtextextended(
                      (source_stamp, proposed_by_name, dismissed_by_name)::text,
                      {stamp("p", "proposal_id")}) stamp
                  FROM proposals p LEFT JOIN {sources.NAMES} s USING (source_id), LATERAL (
                      SELECT {name_sql("p.proposed_by")} AS proposed_by_name,
                          {name_sql("p.dismissed_by")} AS dismissed_by_name) named
                  WHERE p.project_id = %(project)s AND status <> 'erased' AND {OPEN_TO_USER}
                    AND {"true" if with_history else f"NOT ({_IS_HISTORY})"}) p
              ORDER BY created_at, proposal_id"""
    params = {"project": access.project_id, "user": None if shared_only else access.user_id}
    return _rows.read(tx, (*params.values(), with_history), sql, params)


def paged(tx: Tx, ids: Collection[UUID], window: Window) -> Page[_Key]:
    sql = "SELECT proposal_id, created_at FROM proposals WHERE proposal_id = ANY(%(ids)s)"
    by = ("created_at", "proposal_id")
    return page(tx, _Key, sql, {"ids": list(ids)}, window, by=by, newest_first=False)


def save(tx: Tx, access: Access, found: Sequence[NewProposal]) -> None:
    """One that is known gets its new particulars, and keeps its status and a person's edits."""
    unique = {each.proposal_id: each for each in found}
    columns = ", ".join(_FOUND)
    tx.run(
        f"""INSERT INTO proposals AS p (project_id, created_at, {columns})
            SELECT %s, (SELECT clock_timestamp()) + ordinality * interval '1 microsecond', {columns}
            FROM jsonb_populate_recordset(NULL::proposals, %s) WITH ORDINALITY
            ON CONFLICT (proposal_id) DO UPDATE
            SET ({columns}) = ({", ".join(f"excluded.{name}" for name in _FOUND)})
            WHERE p.status <> 'erased'""",
        (access.project_id, jsonb(list(unique.values()))),
    )


def drop_labelled(tx: Tx, source_id: UUID) -> None:
    """They are kept, so that what was dismissed or confirmed stays so if its words return."""
    tx.run(
        """UPDATE proposals SET standing = 'dropped', record = NULL
           WHERE source_id = %s AND found_by = 'label'""",
        (source_id,),
    )


def records_to_change(tx: Tx, access: Access) -> dict[UUID, bool]:
    """The decision records that have come into force or gone out of it, by what all of them say."""
    rows = tx.rows(
        f"""SELECT proposal_id, source_id, standing, record, in_force
            FROM proposals p JOIN {sources.NAMES} s USING (source_id)
            WHERE p.project_id = %s AND record IS NOT NULL""",
        (access.project_id,),
    )
    records = {row["proposal_id"]: Record.model_validate(row["record"]) for row in rows}
    ended = supersession.ended(records)
    changes = {}
    for row in (each for each in rows if records[each["proposal_id"]].is_source):
        holds = row["standing"] in ("accepted", "undecided") and row["proposal_id"] not in ended
        if holds != row["in_force"]:
            changes[row["source_id"]] = holds
    return changes


def history_in(tx: Tx, source_ids: Collection[UUID]) -> set[UUID]:
    """The turns that hold only entries which are superseded or rejected, as a log has them."""
    rows = tx.rows(
        """SELECT proposal_id, standing, record, turn_ids FROM proposals
           WHERE source_id = ANY(%s) AND found_by = 'label' AND standing <> 'dropped'""",
        (list(source_ids),),
    )
    records = {x["proposal_id"]: Record.model_validate(x["record"]) for x in rows if x["record"]}
    ended = supersession.ended(records)
    past: set[UUID] = set()
    current: set[UUID] = set()
    for row in rows:
        own = records[row["proposal_id"]].turn_ids if row["record"] else []
        if row["standing"] in ENDED or row["proposal_id"] in ended:
            past.update(own)
        else:
            current.update(row["turn_ids"])
    return past - current


def dismiss(tx: Tx, access: Access, ids: Collection[UUID]) -> None:
    """Whoever did so first stays on record."""
    sql = """UPDATE proposals SET status = 'dismissed', dismissed_by = %s
             WHERE proposal_id = ANY(%s) AND status <> 'dismissed'"""
    tx.run(sql, (access.user_id, list(ids)))


def settle(
    tx: Tx,
    ids: Collection[UUID],
    status: Literal["open", "confirmed"],
    decision_id: UUID | None = None,
) -> None:
    tx.run(
        """UPDATE proposals SET status = %s, decision_id = coalesce(%s, decision_id),
               dismissed_by = NULL
           WHERE proposal_id = ANY(%s)""",
        (status, decision_id, list(ids)),
    )


def edit(tx: Tx, proposal_id: UUID, edits: dict[str, Any]) -> None:
    sql = "UPDATE proposals SET edits = edits || %s WHERE proposal_id = %s"
    tx.run(sql, (jsonb(edits), proposal_id))


def forget_turns(tx: Tx, project_id: UUID, turn_ids: Collection[UUID]) -> None:
    """Remove every proposal and every decision's origin that has words from these turns."""
    sql = "DELETE FROM proposals WHERE project_id = %s AND turn_ids && %s::uuid[]"
    tx.run(sql, (project_id, list(turn_ids)))
    origins.forget_turns(tx, turn_ids)


def erase_confirmed_as(tx: Tx, decision_ids: Collection[UUID]) -> None:
    """Only its id is left, so that it is not proposed again."""
    tx.run(
        """UPDATE proposals SET status = 'erased', summary = '', quote = '', reasoning = NULL,
               rejected_options = '{}', dissent = '[]', scope = NULL, tags = '{}',
               decided_by = NULL, edits = '{}'
           WHERE decision_id = ANY(%s)""",
        (list(decision_ids),),
    )
    origins.remove(tx, decision_ids)
