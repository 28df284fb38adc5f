"""The decisions and constraints of a project, as people see them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.ledger.project_ledger import Change, Step
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access

Kind = Literal["decision", "constraint"]
Status = Literal["active", "superseded", "retracted", "undone", "erased"]


class DecisionRef(DeferredModel):
    decision_id: UUID
    ref: str
    summary: str


class Decision(DecisionRef):
    version: int = Field(description="Rises with each amendment.")
    kind: Kind
    reasoning: str | None
    scope: str
    status: Status = Field(description="`active` means in force.")
    superseded_by: UUID | None
    replaces: list[DecisionRef]
    rejected_options: list[str]
    decided_at: datetime
    decided_by: str | None = Field(description="A name, if one was given.")
    recorded_by: str
    ended_at: datetime | None = Field(description="When it last ceased to be in force.")
    project_id: UUID
    session_id: UUID | None = Field(description="The session that recorded it, if one did.")


STATES = """(SELECT decision_id, project_id, number, 'D-' || number AS ref, summary, status,
    superseded_by, version AS decision_version, summary_version, change_num,
    CASE WHEN superseded_by IS NULL THEN changed_in ELSE (
        WITH RECURSIVE later AS (
            SELECT own.superseded_by, own.changed_in
            UNION SELECT d.superseded_by, d.changed_in
            FROM decisions d JOIN later ON d.decision_id = later.superseded_by)
        SELECT max(changed_in) FROM later) END AS changed_in
    FROM decisions own)"""
"""For other packages' queries to join. `changed_in` counts its successors' changes too."""

_COLUMNS = """d.*, 'D-' || d.number AS ref,
    CASE WHEN isempty(d.in_force) THEN d.decided_at ELSE upper(d.in_force) END AS ended_at, (
    SELECT coalesce(json_agg(json_build_object(
        'decision_id', old.decision_id, 'ref', 'D-' || old.number, 'summary', old.summary)
        ORDER BY old.number), '[]')
    FROM decisions old
    WHERE old.superseded_by = d.decision_id AND old.status = 'superseded') AS replaces"""
_SELECT = f"SELECT {_COLUMNS} FROM decisions d"
# Paging needs a uuid, and decisions of one day have one time, so this sorts them by number.
_IN_ORDER = "overlay(decision_id::text PLACING lpad(to_hex(number), 8, '0') FROM 1)::uuid"
_ONE = "decision_id = %(id)s AND project_id = %(project)s"


def access_to(tx: Tx, user_id: str, decision_id: UUID) -> Access:
    sql = "SELECT project_id FROM decisions WHERE decision_id = %s"
    return project_access(tx, user_id, tx.value(sql, (decision_id,)), "decision")


def insert(change: Change, step: Step, decided_by: str | None, rejected: Sequence[str]) -> Decision:
    """Store what a step recorded under the project's next reference."""
    return change.tx.one(
        Decision,
        f"""INSERT INTO decisions AS d (
                decision_id, project_id, session_id, number, kind, summary, reasoning, scope,
                rejected_options, in_force, decided_at, decided_by, recorded_by, change_num,
                changed_in)
            VALUES (%(entry_id)s, %(project)s, %(session)s, %(number)s, %(entry_type)s, %(summary)s,
                %(reasoning)s, %(scope)s, %(rejected)s,
                tstzmultirange(tstzrange(%(effective_at)s, NULL)), %(effective_at)s, %(decided_by)s,
                %(acted_by)s, %(change)s, %(change)s)
            RETURNING {_COLUMNS}""",
        vars(step)
        | {
            "project": change.access.project_id,
            "session": change.actor.session_id,
            "number": projects.next_number(change.tx, change.access, "decision_num"),
            "rejected": list(rejected),
            "decided_by": decided_by,
            "change": change.number,
        },
    )


def close(
    change: Change, decision_id: UUID, status: Status, at: datetime, successor: UUID | None = None
) -> None:
    _update(
        change,
        decision_id,
        """status = %(status)s, superseded_by = %(successor)s, changed_in = %(change)s,
           in_force = in_force - tstzmultirange(tstzrange(%(at)s, NULL))""",
        status=status,
        successor=successor,
        at=at,
    )


def reopen(change: Change, decision_id: UUID, at: datetime) -> None:
    _update(
        change,
        decision_id,
        """status = 'active', superseded_by = NULL, changed_in = %(change)s,
           in_force = in_force + tstzmultirange(tstzrange(%(at)s, NULL))""",
        at=at,
    )


def reword(change: Change, step: Step, summary_version: int) -> None:
    _update(
        change,
        step.subject_id,
        """summary = %(summary)s, reasoning = %(reasoning)s, scope = %(scope)s,
           version = version + 1, summary_version = %(summary_version)s,
           changed_in = CASE WHEN summary = %(summary)s THEN changed_in ELSE %(change)s END""",
        **step.model_dump(include={"summary", "reasoning", "scope"}),
        summary_version=summary_version,
    )


def erase(change: Change, ids: Collection[UUID]) -> None:
    """Leave textless tombstones: references stay taken, and what was superseded stays so."""
    change.tx.run(
        """UPDATE decisions SET status = 'erased', summary = '', reasoning = NULL,
                  scope = 'general', rejected_options = '{}', decided_by = NULL,
                  change_num = %s, changed_in = %s,
                  in_force = in_force - tstzmultirange(tstzrange(clock_timestamp(), NULL))
           WHERE decision_id = ANY(%s) AND project_id = %s""",
        (change.number, change.number, list(ids), change.access.project_id),
    )


def get(tx: Tx, access: Access, decision_id: UUID) -> Decision:
    for decision in by_ids(tx, access, [decision_id]):
        return decision
    raise NotFound("There is no such decision.")


def by_ref(tx: Tx, access: Access, ref: str) -> Decision:
    for decision in _where(tx, access, "number = %s", references.number_of("D", ref)):
        return decision
    raise NotFound(f"This project has no decision {ref}.")


def by_ids(tx: Tx, access: Access, ids: Collection[UUID]) -> list[Decision]:
    return _where(tx, access, "decision_id = ANY(%s)", list(ids))


def in_force(tx: Tx, access: Access) -> list[Decision]:
    return _where(tx, access, "status = 'active'")


def retracted(tx: Tx, access: Access) -> list[Decision]:
    return _where(tx, access, "status = 'retracted'")


def made_in(tx: Tx, access: Access, session_id: UUID) -> list[Decision]:
    return _where(tx, access, "session_id = %s", session_id)


def conclusions(tx: Tx, access: Access) -> dict[Kind, list[DecisionRef]]:
    """What is in force, without the reasons."""
    found: dict[Kind, list[DecisionRef]] = {"decision": [], "constraint": []}
    for row in tx.rows(
        """SELECT kind, decision_id, 'D-' || number AS ref, summary FROM decisions
           WHERE project_id = %s AND status = 'active' ORDER BY number""",
        (access.project_id,),
    ):
        found[row["kind"]].append(DecisionRef.model_validate(row))
    return found


def history(tx: Tx, access: Access, decision_id: UUID) -> list[Decision]:
    """The decision with all that it replaced and all that replaced it, oldest first."""
    return tx.all(
        Decision,
        f"""WITH RECURSIVE later AS (
                SELECT decision_id, superseded_by FROM decisions WHERE {_ONE}
                UNION SELECT d.decision_id, d.superseded_by
                FROM decisions d JOIN later ON d.decision_id = later.superseded_by),
            family AS (
                SELECT decision_id FROM later
                UNION SELECT d.decision_id
                FROM decisions d JOIN family ON d.superseded_by = family.decision_id)
            {_SELECT} JOIN family USING (decision_id) ORDER BY number""",
        {"id": decision_id, "project": access.project_id},
    )


def successor(tx: Tx, access: Access, decision_id: UUID) -> Decision | None:
    """The decision now in force in this one's place: itself, a later one, or none."""
    return next((x for x in history(tx, access, decision_id) if x.status == "active"), None)


def list_in(
    tx: Tx,
    accesses: Sequence[Access],
    window: Window,
    *,
    as_of: datetime | None = None,
    with_past: bool = False,
) -> Page[Decision]:
    """With `as_of`, those of that time as they are today; `decision_log` words them as of then."""
    when = {
        (False, False): "status = 'active'",
        (False, True): "true",
        (True, False): "in_force @> %(as_of)s",
        (True, True): "decided_at <= %(as_of)s",
    }[as_of is not None, with_past]
    return page(
        tx,
        Decision,
        f"""SELECT {_COLUMNS}, {_IN_ORDER} AS place FROM decisions d
            WHERE project_id = ANY(%(projects)s) AND status <> 'erased' AND {when}""",
        {"projects": [each.project_id for each in accesses], "as_of": as_of},
        window,
        by=("decided_at", "place"),
        newest_first=False,
    )


def _where(tx: Tx, access: Access, condition: str, *params: object) -> list[Decision]:
    sql = f"{_SELECT} WHERE project_id = %s AND {condition} ORDER BY number"
    return tx.all(Decision, sql, (access.project_id, *params))


def _update(change: Change, decision_id: UUID, assignments: str, **params: object) -> None:
    change.tx.run(
        f"UPDATE decisions SET {assignments}, change_num = %(change)s WHERE {_ONE}",
        params | {"id": decision_id, "project": change.access.project_id, "change": change.number},
    )
