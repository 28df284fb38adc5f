"""The decisions and constraints of a project, as people see them."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import Literal
from uuid import UUID

from pydantic import Field, ValidationInfo, field_validator

from whyledger import moments, references
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.ledger import links, scopes, statements
from whyledger.ledger.origins import OF_DECISION, Origin
from whyledger.ledger.project_ledger import Change, Details, Step
from whyledger.ledger.questions import ANSWERED_BY, Question
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access
from whyledger.projects.people import name_sql

Kind = Literal["decision", "constraint"]
Status = Literal["active", "superseded", "retracted", "undone", "erased"]


class DecisionRef(DeferredModel):
    decision_id: UUID
    ref: str
    summary: str


class Conclusion(DecisionRef):
    """A decision in force, as a prompt has it."""

    scope: str = Field(scopes.GENERAL, exclude=True)
    tags: list[str] = Field([], exclude=True)


class Decision(DecisionRef):
    version: int = Field(description="Rises with each amendment.")
    kind: Kind
    reasoning: str | None
    scope: str
    tags: list[str] = []
    depends_on: list[UUID] = Field([], description="Linked by hand, or named in its reason.")
    revisit_on: date | None = Field(None, description="A retracted one with a day is deferred.")
    revisit_due: bool = Field(False, description="That day has come, and no outcome was noted.")
    outcome: str | None = None
    status: Status = Field(description="`active` means in force.")
    superseded_by: UUID | None
    replaces: list[DecisionRef]
    rejected_options: list[str]
    decided_at: datetime
    decided_by: str | None = Field(description="A name, if one was given.")
    recorded_by: str
    recorded_by_name: str = ""
    ended_at: datetime | None = Field(description="When it last ceased to be in force.")
    ended_because: str | None = Field(
        None, description="The reason of its retraction, its undo or its replacement."
    )
    project_id: UUID
    session_id: UUID | None = Field(description="The session that recorded it, if one did.")
    source: Origin | None = Field(None, description="The words that it was taken from, if any.")
    answers: list[Question] = Field([], description="The questions that it settled.")

    @field_validator("revisit_due")
    @classmethod
    def _only_from_its_day(cls, awaits: bool, info: ValidationInfo) -> bool:
        """The database does not know the installation's zone, so it does not compare the day."""
        day: date | None = info.data.get("revisit_on")
        return awaits and day is not None and day <= moments.current_day()

    @property
    def statement(self) -> str:
        """Its summary, for where its scope is not shown."""
        return scopes.label(self.scope) + self.summary


STATES = """(SELECT decision_id, project_id, number, 'D-' || number AS ref, summary, status,
    superseded_by, version AS decision_version, summary_version, wording_version, change_num,
    kind, scope, tags,
    CASE WHEN superseded_by IS NULL THEN changed_in ELSE (
        WITH RECURSIVE later AS (
            SELECT own.superseded_by, own.changed_in
            UNION SELECT d.superseded_by, d.changed_in
            FROM decisions d JOIN later ON d.decision_id = later.superseded_by)
        SELECT max(changed_in) FROM later) END AS changed_in
    FROM decisions own)"""
"""For other packages' queries to join. `changed_in` counts its successors' changes too.

`wording_version` is the latest version that changed its summary, reason or scope.
"""

_AWAITS_REVISIT = "d.status IN ('active', 'retracted') AND NOT d.revisited"
_OWN_COLUMNS = f"""d.*, 'D-' || d.number AS ref,
    {name_sql("d.recorded_by")} AS recorded_by_name,
    {_AWAITS_REVISIT} AS revisit_due"""
_COLUMNS = f"""{_OWN_COLUMNS}, {links.DEPENDS_ON} AS depends_on, {OF_DECISION},
    {ANSWERED_BY} AS answers,
    coalesce(d.ended_reason, (SELECT reasoning FROM decisions later
        WHERE later.decision_id = d.superseded_by AND d.status = 'superseded')) AS ended_because,
    {statements.ENDED_AT} AS ended_at, (
    SELECT coalesce(json_agg(json_build_object(
        'decision_id', old.decision_id, 'ref', 'D-' || old.number, 'summary', old.summary)
        ORDER BY old.number), '[]')
    FROM decisions old
    WHERE old.superseded_by = d.decision_id AND old.status = 'superseded') AS replaces"""
_SELECT = f"SELECT {_COLUMNS} FROM decisions d"
# Paging needs a uuid, and decisions of one day have one time, so this sorts them by number.
_IN_ORDER = "overlay(decision_id::text PLACING lpad(to_hex(number), 8, '0') FROM 1)::uuid"
_REVERSED = f"""SELECT * FROM (
        SELECT {_COLUMNS}, {_IN_ORDER} AS place FROM decisions d
        WHERE project_id = %(project)s AND status IN ('superseded', 'retracted')) ended
    WHERE ended_at >= coalesce(%(since)s::timestamptz, '-infinity')"""
_ONE = "decision_id = %(id)s AND project_id = %(project)s"
_LATER = f"""later AS (
    SELECT decision_id, superseded_by FROM decisions WHERE {_ONE}
    UNION SELECT d.decision_id, d.superseded_by
    FROM decisions d JOIN later ON d.decision_id = later.superseded_by)"""


def access_to(tx: Tx, user_id: str, decision_id: UUID) -> Access:
    sql = "SELECT project_id FROM decisions WHERE decision_id = %s"
    return project_access(tx, user_id, tx.value(sql, (decision_id,)), "decision")


def insert(change: Change, step: Step, decided_by: str | None, rejected: Sequence[str]) -> Decision:
    """Store what a step recorded under the project's next reference."""
    details = step.details or Details()
    row = change.tx.rows(
        f"""INSERT INTO decisions AS d (
                decision_id, project_id, session_id, number, kind, summary, reasoning, scope,
                rejected_options, in_force, decided_at, decided_by, recorded_by, change_num,
                changed_in, tags, revisit_on, outcome, revisited)
            VALUES (%(entry_id)s, %(project)s, %(session)s, %(number)s, %(entry_type)s, %(summary)s,
                %(reasoning)s, %(scope)s, %(rejected)s,
                tstzmultirange(tstzrange(%(effective_at)s, NULL)), %(effective_at)s, %(decided_by)s,
                %(acted_by)s, %(change)s, %(change)s, %(tags)s, %(revisit_on)s, %(outcome)s,
                %(revisited)s)
            RETURNING {_OWN_COLUMNS}""",
        vars(step)
        | vars(details)
        | {
            "project": change.access.project_id,
            "session": change.actor.session_id,
            "number": projects.next_number(change.tx, change.access, "decision_num"),
            "rejected": list(rejected),
            "decided_by": decided_by,
            "change": change.number,
            "revisited": bool(details.outcome) and _has_come(details.revisit_on, step),
        },
    )[0]
    return Decision(**row, depends_on=details.depends_on, replaces=[], ended_at=None)


def close(change: Change, step: Step, status: Status, successor: UUID | None = None) -> None:
    _update(
        change,
        step.subject_id,
        """status = %(status)s, superseded_by = %(successor)s, changed_in = %(change)s,
           ended_reason = %(reason)s,
           in_force = in_force - tstzmultirange(tstzrange(%(at)s, NULL))""",
        status=status,
        successor=successor,
        reason=step.reasoning,
        at=step.effective_at,
    )


def touch(change: Change, decision_id: UUID) -> None:
    """For a step that changes no column, so that a decision log falls behind it too."""
    _update(change, decision_id, "status = status")


def explain_ending(change: Change, step: Step) -> None:
    _update(change, step.subject_id, "ended_reason = %(reason)s", reason=step.reasoning)


def reopen(change: Change, step: Step) -> None:
    _update(
        change,
        step.subject_id,
        """status = 'active', superseded_by = NULL, changed_in = %(change)s, ended_reason = NULL,
           compared_version = 0, in_force = in_force + tstzmultirange(tstzrange(%(at)s, NULL))""",
        at=step.effective_at,
    )


def reword(change: Change, step: Step, summary_version: int) -> None:
    _update(
        change,
        step.subject_id,
        """summary = %(summary)s, reasoning = %(reasoning)s, scope = %(scope)s,
           version = version + 1, summary_version = %(summary_version)s,
           wording_version = CASE WHEN (summary, reasoning, scope)
               IS NOT DISTINCT FROM (%(summary)s, %(reasoning)s, %(scope)s)
               THEN wording_version ELSE version + 1 END,
           changed_in = CASE WHEN summary = %(summary)s THEN changed_in ELSE %(change)s END""",
        **step.model_dump(include={"summary", "reasoning", "scope"}),
        summary_version=summary_version,
    )


def set_details(change: Change, old: Decision, step: Step) -> None:
    """An outcome that is noted once the day has come settles the revisit. A new day opens it."""
    given = step.details.given() if step.details else {}
    new = old.model_copy(update=given)
    if given:
        _update(
            change,
            old.decision_id,
            """tags = %(tags)s, revisit_on = %(revisit_on)s, outcome = %(outcome)s,
               revisited = %(settled)s
                   OR revisited AND revisit_on IS NOT DISTINCT FROM %(revisit_on)s""",
            **new.model_dump(include={"tags", "revisit_on", "outcome"}),
            settled=bool(given.get("outcome")) and _has_come(new.revisit_on, step),
        )


def fingerprint(tx: Tx, within: Sequence[Access]) -> str:
    """Differs once a decision of any of these projects does."""
    sql = """SELECT coalesce(sum((SELECT max(change_num) FROM decisions WHERE project_id = id)), 0)
             FROM unnest(%s::uuid[]) AS id"""
    return str(tx.value(sql, ([each.project_id for each in within],)))


def erase(change: Change, ids: Collection[UUID]) -> None:
    """Leave textless tombstones: references stay taken, and what was superseded stays so."""
    change.tx.run(
        """UPDATE decisions SET status = 'erased', summary = '', reasoning = NULL,
                  scope = 'general', rejected_options = '{}', decided_by = NULL, tags = '{}',
                  revisit_on = NULL, outcome = NULL, ended_reason = NULL,
                  change_num = %s, changed_in = %s,
                  in_force = in_force - tstzmultirange(tstzrange(clock_timestamp(), NULL))
           WHERE decision_id = ANY(%s) AND project_id = %s""",
        (change.number, change.number, list(ids), change.access.project_id),
    )
    links.erase(change.tx, change.access, ids)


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


def by_numbers(tx: Tx, access: Access, numbers: Collection[int]) -> list[Decision]:
    return _where(tx, access, "number = ANY(%s)", list(numbers))


def to_revisit(tx: Tx, access: Access, day: date) -> list[Decision]:
    """Those in force or deferred whose day has come, until an outcome or a new day is noted."""
    return _where(tx, access, f"{_AWAITS_REVISIT} AND revisit_on <= %s", day)


def in_force(tx: Tx, access: Access) -> list[Decision]:
    return _where(tx, access, "status = 'active'")


def retracted(tx: Tx, access: Access) -> list[Decision]:
    return _where(tx, access, "status = 'retracted'")


def made_in(tx: Tx, access: Access, session_id: UUID) -> list[Decision]:
    return _where(tx, access, "session_id = %s", session_id)


def conclusions(tx: Tx, access: Access) -> dict[Kind, list[Conclusion]]:
    """What is in force, without the reasons."""
    found: dict[Kind, list[Conclusion]] = {"decision": [], "constraint": []}
    for each in statements.in_project(tx, access):
        if each.status == "active":
            found[each.kind].append(_conclusion(each))
    return found


@lru_cache(maxsize=20_000)
def _conclusion(statement: statements.Statement) -> Conclusion:
    return Conclusion.model_validate(statement, from_attributes=True)


def refs(tx: Tx, access: Access, numbers: Collection[int]) -> list[DecisionRef]:
    """There may be thousands, so they are shared, and nothing may change them."""
    known = statements.in_project(tx, access).by_number if numbers else {}
    return [_ref(known[number]) for number in sorted(numbers)]


@lru_cache(maxsize=20_000)
def _ref(statement: statements.Statement) -> DecisionRef:
    return DecisionRef.model_validate(statement, from_attributes=True)


def history(tx: Tx, access: Access, decision_id: UUID) -> list[Decision]:
    """The decision with all that it replaced and all that replaced it, oldest first."""
    return tx.all(
        Decision,
        f"""WITH RECURSIVE {_LATER},
            family AS (
                SELECT decision_id FROM later
                UNION SELECT d.decision_id
                FROM decisions d JOIN family ON d.superseded_by = family.decision_id)
            {_SELECT} WHERE decision_id = ANY(ARRAY(TABLE family)) ORDER BY number""",
        {"id": decision_id, "project": access.project_id},
    )


def successor(tx: Tx, access: Access, decision_id: UUID) -> Decision | None:
    """The decision now in force in this one's place: itself, a later one, or none."""
    sql = f"""WITH RECURSIVE {_LATER} {_SELECT}
              WHERE decision_id = ANY(ARRAY(SELECT decision_id FROM later)) AND status = 'active'"""
    return tx.first(Decision, sql, {"id": decision_id, "project": access.project_id})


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
    project_ids = [each.project_id for each in accesses]
    # Only a plain equality lets the index give the order, so that the rest is not read.
    within = "(%(projects)s::uuid[])[1]" if len(project_ids) == 1 else "ANY(%(projects)s)"
    return page(
        tx,
        Decision,
        f"""SELECT {_COLUMNS}, {_IN_ORDER} AS place FROM decisions d
            WHERE project_id = {within} AND status <> 'erased' AND {when}""",
        {"projects": project_ids, "as_of": as_of},
        window,
        by=("decided_at", "place"),
        newest_first=False,
    )


def reversed_since(tx: Tx, access: Access, moment: datetime | None) -> list[Decision]:
    """Those that stand replaced or retracted, in the order in which they ended."""
    params = {"project": access.project_id, "since": moment}
    return tx.all(Decision, f"{_REVERSED} ORDER BY ended_at, number", params)


def page_reversed_since(
    tx: Tx, access: Access, moment: datetime | None, window: Window, *, newest_first: bool = False
) -> Page[Decision]:
    params = {"project": access.project_id, "since": moment}
    return page(
        tx, Decision, _REVERSED, params, window, by=("ended_at", "place"), newest_first=newest_first
    )


def changed_after(tx: Tx, access: Access, change: int, window: Window) -> Page[Decision]:
    """Newest first, erased ones too, with those on either side of a replacement that changed."""
    # With a WITH here, Postgres would work out every row's columns before it cuts the page.
    changed = "decisions WHERE project_id = %(project)s AND change_num > %(change)s"
    sql = f"""SELECT {_COLUMNS}, {_IN_ORDER} AS place FROM decisions d
              WHERE project_id = %(project)s AND (change_num > %(change)s
                  OR decision_id IN (SELECT superseded_by FROM {changed})
                  OR superseded_by IN (SELECT decision_id FROM {changed}))"""
    params = {"project": access.project_id, "change": change}
    return page(tx, Decision, sql, params, window, by=("decided_at", "place"))


def _has_come(day: date | None, step: Step) -> bool:
    return day is not None and day <= moments.day_of(step.timestamp)


def _where(tx: Tx, access: Access, condition: str, *params: object) -> list[Decision]:
    sql = f"{_SELECT} WHERE project_id = %s AND {condition} ORDER BY number"
    return tx.all(Decision, sql, (access.project_id, *params))


def _update(change: Change, decision_id: UUID, assignments: str, **params: object) -> None:
    change.tx.run(
        f"UPDATE decisions SET {assignments}, change_num = %(change)s WHERE {_ONE}",
        params | {"id": decision_id, "project": change.access.project_id, "change": change.number},
    )
