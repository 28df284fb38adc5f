"""The read model that people see: the decisions and constraints of a project."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.errors import NotFound
from whyledger.ledger.entries import Entry
from whyledger.ledger.sessions import Session
from whyledger.projects import projects

Kind = Literal["decision", "constraint"]
Status = Literal["active", "superseded", "retracted", "undone", "erased"]


class DecisionRef(BaseModel):
    decision_id: UUID
    ref: str
    summary: str


class Decision(DecisionRef):
    kind: Kind
    reasoning: str | None
    scope: str
    status: Status = Field(description="`active` means in force.")
    superseded_by: UUID | None
    replaces: list[DecisionRef]
    rejected_options: list[str]
    decided_at: datetime
    ended_at: datetime | None = Field(description="When it last ceased to be in force.")
    project_id: UUID
    session_id: UUID | None = Field(description="Null once that session has been erased.")


_COLUMNS = """d.*, 'D-' || d.number AS ref, upper(d.in_force) AS ended_at, (
    SELECT coalesce(json_agg(json_build_object(
        'decision_id', old.decision_id, 'ref', 'D-' || old.number, 'summary', old.summary)
        ORDER BY old.number), '[]')
    FROM decisions old
    WHERE old.superseded_by = d.decision_id AND old.status = 'superseded') AS replaces"""
_SELECT = f"SELECT {_COLUMNS} FROM decisions d"
_FROM_NOW = "tstzmultirange(tstzrange(clock_timestamp(), NULL))"


def insert(tx: Tx, session: Session, entry: Entry) -> Decision:
    """Project a new entry under the project's next reference, which is never reused."""
    options = entry.raw_options
    rejected = [each for each in options.presented if each != options.selected] if options else []
    return tx.one(
        Decision,
        f"""WITH counted AS (
                UPDATE projects SET decision_num = decision_num + 1 WHERE project_id = %(project)s
                RETURNING decision_num)
            INSERT INTO decisions AS d (
                decision_id, user_id, project_id, session_id, number, kind, summary, reasoning,
                scope, rejected_options, in_force, decided_at, change_num)
            SELECT %(id)s, %(user)s, %(project)s, %(session)s, decision_num, %(kind)s, %(summary)s,
                %(reasoning)s, %(scope)s, %(rejected)s, tstzmultirange(tstzrange(%(at)s, NULL)),
                %(at)s, %(change)s
            FROM counted RETURNING {_COLUMNS}""",
        {
            "id": entry.entry_id,
            "user": session.user_id,
            "project": session.project_id,
            "session": session.session_id,
            "kind": entry.entry_type,
            "summary": entry.summary,
            "reasoning": entry.reasoning,
            "scope": entry.scope,
            "rejected": rejected,
            "at": entry.timestamp,
            "change": session.change_num,
        },
    )


def close(
    tx: Tx,
    session: Session,
    decision_id: UUID,
    status: Status,
    at: datetime,
    successor: UUID | None = None,
) -> None:
    tx.run(
        """UPDATE decisions SET status = %s, superseded_by = %s, change_num = %s,
                  in_force = in_force - tstzmultirange(tstzrange(%s, NULL))
           WHERE decision_id = %s""",
        (status, successor, session.change_num, at, decision_id),
    )


def reopen(tx: Tx, session: Session, decision_id: UUID, at: datetime) -> None:
    tx.run(
        """UPDATE decisions SET status = 'active', superseded_by = NULL, change_num = %s,
                  in_force = in_force + tstzmultirange(tstzrange(%s, NULL))
           WHERE decision_id = %s""",
        (session.change_num, at, decision_id),
    )


def reword(
    tx: Tx, session: Session, decision_id: UUID, summary: str, reasoning: str | None
) -> None:
    tx.run(
        "UPDATE decisions SET summary = %s, reasoning = %s, change_num = %s WHERE decision_id = %s",
        (summary, reasoning, session.change_num, decision_id),
    )


def erase_made_in(tx: Tx, session: Session) -> None:
    """Leave textless tombstones: references stay taken, and what was superseded stays so."""
    tx.run(
        f"""UPDATE decisions SET status = 'erased', summary = '', reasoning = NULL,
                   scope = 'general', rejected_options = '{{}}', change_num = %s,
                   in_force = in_force - {_FROM_NOW}
            WHERE session_id = %s""",
        (session.change_num, session.session_id),
    )


def get(tx: Tx, user_id: str, decision_id: UUID) -> Decision:
    sql = f"{_SELECT} WHERE decision_id = %s AND user_id = %s"
    decision = tx.first(Decision, sql, (decision_id, user_id))
    if decision is None:
        raise NotFound("There is no such decision.")
    return decision


def by_ref(tx: Tx, project_id: UUID, ref: str) -> Decision:
    """Look up `D-7`, in any letter case and with or without the hyphen."""
    parsed = re.fullmatch(r"d-?([0-9]{1,9})", ref.strip(), re.IGNORECASE)
    sql = f"{_SELECT} WHERE project_id = %s AND number = %s"
    decision = tx.first(Decision, sql, (project_id, int(parsed[1]))) if parsed else None
    if decision is None:
        raise NotFound(f"This project has no decision {ref}.")
    return decision


def by_ids(tx: Tx, user_id: str, ids: Collection[UUID]) -> list[Decision]:
    sql = f"{_SELECT} WHERE decision_id = ANY(%s) AND user_id = %s ORDER BY number"
    return tx.all(Decision, sql, (list(ids), user_id))


def in_force(tx: Tx, project_id: UUID) -> list[Decision]:
    sql = f"{_SELECT} WHERE project_id = %s AND status = 'active' ORDER BY number"
    return tx.all(Decision, sql, (project_id,))


def retracted(tx: Tx, project_id: UUID) -> list[Decision]:
    sql = f"{_SELECT} WHERE project_id = %s AND status = 'retracted' ORDER BY number"
    return tx.all(Decision, sql, (project_id,))


def made_in(tx: Tx, session: Session) -> list[Decision]:
    return tx.all(
        Decision, f"{_SELECT} WHERE session_id = %s ORDER BY number", (session.session_id,)
    )


def history(tx: Tx, decision: Decision) -> list[Decision]:
    """The decision with all that it replaced and all that replaced it, oldest first."""
    return tx.all(
        Decision,
        f"""WITH RECURSIVE later AS (
                SELECT decision_id, superseded_by FROM decisions WHERE decision_id = %s
                UNION SELECT d.decision_id, d.superseded_by
                FROM decisions d JOIN later ON d.decision_id = later.superseded_by),
            family AS (
                SELECT decision_id FROM later
                UNION SELECT d.decision_id
                FROM decisions d JOIN family ON d.superseded_by = family.decision_id)
            {_SELECT} JOIN family USING (decision_id) ORDER BY number""",
        (decision.decision_id,),
    )


def successor(tx: Tx, decision: Decision) -> Decision | None:
    """The decision now in force in this one's place: itself, a later one, or none."""
    return next((each for each in history(tx, decision) if each.status == "active"), None)


def list_for(
    tx: Tx,
    user_id: str,
    window: Window,
    *,
    project: str | None = None,
    as_of: datetime | None = None,
    with_past: bool = False,
) -> Page[Decision]:
    in_project, params = projects.named_filter(project)
    when = {
        (False, False): "status = 'active'",
        (False, True): "true",
        (True, False): "in_force @> %(as_of)s",
        (True, True): "decided_at <= %(as_of)s",
    }[as_of is not None, with_past]
    return page(
        tx,
        Decision,
        f"{_SELECT} WHERE user_id = %(user)s AND {in_project} AND status <> 'erased' AND {when}",
        {"user": user_id, "as_of": as_of, **params},
        window,
        by=("decided_at", "decision_id"),
        newest_first=False,
    )
