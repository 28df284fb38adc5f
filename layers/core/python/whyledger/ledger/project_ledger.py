"""A project's own ledger: every step of its decisions, questions and artifacts."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.ledger import events, journal, sessions
from whyledger.ledger.entries import EntrySource, NewEntry
from whyledger.ledger.events import Event
from whyledger.projects import projects
from whyledger.projects.access import Access, Role
from whyledger.projects.people import name_sql

_COLUMNS = f"*, {name_sql('project_ledger.acted_by')} AS acted_by_name"


@dataclass(frozen=True)
class Actor:
    """Who acts in a project, and in which of their sessions and turns, if in any."""

    access: Access
    session_id: UUID | None = None
    turn_id: UUID | None = None
    source: EntrySource = "user"


class Details(DeferredModel):
    """What a step set of a decision beside its wording. Only the fields that it set are stored."""

    tags: list[str] = []
    depends_on: list[UUID] = []
    revisit_on: date | None = None
    outcome: str | None = None

    def given(self) -> dict[str, object]:
        return self.model_dump(exclude_unset=True)


class NewStep(NewEntry):
    subject_id: UUID
    """The decision, question or artifact."""
    action: str
    effective_at: datetime | None = None
    """By default, now."""
    details: Details | None = None


class Step(NewStep):
    effective_at: datetime
    timestamp: datetime
    acted_by: str
    acted_by_name: str


@dataclass(frozen=True)
class Change:
    """One change to a project, which stays locked until the commit.

    `origin` is the session in which the thing that changes was made. If the actor is in no
    session, that one hears of the change.
    """

    tx: Tx
    actor: Actor
    number: int
    """Stamped on the rows that change, which is how memory finds them."""

    @classmethod
    def begin(cls, tx: Tx, actor: Actor, role: Role = "editor") -> "Change":
        actor.access.require(role)
        return cls(tx, actor, projects.next_number(tx, actor.access, "change_num"))

    @property
    def access(self) -> Access:
        return self.actor.access

    def log(self, new: NewStep, origin: UUID | None = None) -> Step:
        """Append a step, and name it by id in the session's ledger."""
        if "source" not in new.model_fields_set:
            new.source = self.actor.source
        step = self.tx.one(
            Step,
            f"""INSERT INTO project_ledger (
                   entry_id, project_id, timestamp, effective_at, acted_by, session_id, subject_id,
                   action, entry_type, scope, summary, reasoning, raw_options, jira_keys,
                   related_entries, child_agent, source, details)
               SELECT %(entry_id)s, %(project)s, now, coalesce(%(effective_at)s, now), %(user)s,
                   %(session)s, %(subject_id)s, %(action)s, %(entry_type)s, %(scope)s, %(summary)s,
                   %(reasoning)s, %(raw_options)s, %(jira_keys)s, %(related_entries)s,
                   %(child_agent)s, %(source)s, %(details)s
               FROM clock_timestamp() AS now RETURNING {_COLUMNS}""",
            vars(new)
            | {
                "project": self.access.project_id,
                "user": self.access.user_id,
                "session": self.actor.session_id,
                "raw_options": new.raw_options and jsonb(new.raw_options),
                "details": new.details and jsonb(new.details.given()),
            },
        )
        if session_id := self.actor.session_id or self._listening(origin):
            named = new.model_dump(
                include={"entry_id", "entry_type", "source", "artifact_ids", "payload"}
            )
            journal.append(self.tx, session_id, NewEntry(**named, summary=""))
        return step

    def name_session(self, subject: str) -> None:
        if self.actor.session_id and not self.actor.turn_id:
            sessions.name_if_silent(self.tx, self.actor.session_id, subject)

    def show(self, event: Event, origin: UUID | None = None) -> None:
        """Show the event in one session."""
        if session_id := self.actor.session_id or self._listening(origin):
            events.emit(self.tx, session_id, event, self.actor.turn_id)

    def announce(self, event: Event, origin: UUID | None) -> None:
        """Show the event in the origin, and in the session that the actor is working in."""
        current = self.actor.session_id or sessions.current_in(self.tx, self.access, but=origin)
        for session_id in dict.fromkeys(filter(None, [self._listening(origin), current])):
            events.emit(self.tx, session_id, event)

    def _listening(self, origin: UUID | None) -> UUID | None:
        """The session of someone who has left hears nothing more of the project."""
        is_own = origin == self.actor.session_id
        return origin if origin and (is_own or sessions.is_a_members(self.tx, origin)) else None


STEPS = """(SELECT project_id, entry_id, timestamp, acted_by, action, subject_id, summary,
    related_entries, details->>'revisit_on' IS NOT NULL AS sets_a_day FROM project_ledger)"""
"""For other packages' queries to join."""


def steps_of(tx: Tx, access: Access, subject_ids: Collection[UUID]) -> list[Step]:
    return tx.all(
        Step,
        f"""SELECT {_COLUMNS} FROM project_ledger WHERE subject_id = ANY(%s) AND project_id = %s
           ORDER BY position""",
        (list(subject_ids), access.project_id),
    )


def last_actor(tx: Tx, access: Access, subject_id: UUID, actions: Collection[str]) -> str | None:
    """The name of whoever took the latest step of these kinds."""
    name: str | None = tx.value(
        f"""SELECT {name_sql("l.acted_by")} FROM project_ledger l
            WHERE subject_id = %s AND project_id = %s AND action = ANY(%s)
            ORDER BY position DESC LIMIT 1""",
        (subject_id, access.project_id, list(actions)),
    )
    return name


def subjects_of(tx: Tx, access: Access, entry_ids: Collection[UUID]) -> dict[UUID, UUID]:
    """What each of these entries is about, if it is a step."""
    sql = "SELECT * FROM project_ledger WHERE entry_id = ANY(%s) AND project_id = %s"
    rows = tx.rows(sql, (list(entry_ids), access.project_id))
    return {row["entry_id"]: row["subject_id"] for row in rows}


def latest_in(tx: Tx, access: Access, session_id: UUID, actions: Collection[str]) -> list[Step]:
    """The last steps of these kinds that were taken in a session, newest first."""
    return tx.all(
        Step,
        f"""SELECT {_COLUMNS} FROM project_ledger
           WHERE session_id = %s AND project_id = %s AND action = ANY(%s)
           ORDER BY position DESC LIMIT %s""",
        (session_id, access.project_id, list(actions), journal.QUERY_LIMIT),
    )


def erase(change: Change, subject_ids: Collection[UUID]) -> None:
    """The database allows this only once the subjects themselves are erased."""
    change.tx.run(
        "DELETE FROM project_ledger WHERE subject_id = ANY(%s) AND project_id = %s",
        (list(subject_ids), change.access.project_id),
    )
