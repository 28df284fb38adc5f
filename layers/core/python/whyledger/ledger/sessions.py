"""Session rows. A session is one person's, so every lookup names them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound
from whyledger.ledger.parts import shortened
from whyledger.projects import members
from whyledger.projects.access import MEMBERS, Access, access_to

SessionStatus = Literal["active", "paused", "completed", "abandoned"]
TITLE_CHARS = 60
UNTITLED = "Untitled session"


class SessionSummary(DeferredModel):
    session_id: UUID
    project_id: UUID
    project: str
    title: str
    status: SessionStatus
    turn_count: int
    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None


class Session(SessionSummary):
    user_id: str
    ledger_seq: int

    def access(self, tx: Tx) -> Access:
        return access_to(tx, self.user_id, self.project_id)

    def require_active(self) -> None:
        if self.status != "active":
            way_on = "resume it" if self.status == "paused" else "start a new one in its project"
            raise Conflict(f"This session is {self.status}; {way_on}.")


_COLUMNS = """s.session_id, s.user_id, s.project_id, s.title, s.status, s.turn_count, s.ledger_seq,
    s.created_at, s.updated_at, s.ended_at"""
_SELECT = f"SELECT {_COLUMNS}, {members.project_name_sql('s')} AS project FROM sessions s"
_OWNED = "s.session_id = %(session)s AND s.user_id = %(user)s"


def create(tx: Tx, access: Access, title: str) -> Session:
    session_id = tx.value(
        """INSERT INTO sessions (user_id, project_id, title) VALUES (%s, %s, %s)
           RETURNING session_id""",
        (access.user_id, access.project_id, title),
    )
    return get(tx, access.user_id, session_id)


def get(tx: Tx, user_id: str, session_id: UUID) -> Session:
    return _owned(tx, f"{_SELECT} WHERE {_OWNED}", user_id, session_id)


def lock(tx: Tx, user_id: str, session_id: UUID) -> Session:
    return _owned(tx, f"{_SELECT} WHERE {_OWNED} FOR NO KEY UPDATE OF s", user_id, session_id)


def lock_all(tx: Tx, access: Access) -> None:
    """Wait for whoever holds a session of the project, since they may be about to refer to it."""
    sql = "SELECT FROM sessions WHERE project_id = %s ORDER BY session_id FOR UPDATE"
    tx.run(sql, (access.project_id,))


def is_a_members(tx: Tx, session_id: UUID) -> bool:
    sql = f"""SELECT true FROM sessions JOIN {MEMBERS} m USING (project_id, user_id)
              WHERE session_id = %s"""
    return bool(tx.value(sql, (session_id,)))


def set_status(tx: Tx, session: Session, status: SessionStatus) -> None:
    tx.run(
        """UPDATE sessions SET status = %s, updated_at = clock_timestamp(),
                  ended_at = CASE WHEN %s THEN clock_timestamp() END WHERE session_id = %s""",
        (status, status in ("completed", "abandoned"), session.session_id),
    )


def set_title(tx: Tx, session: Session, title: str) -> None:
    tx.run("UPDATE sessions SET title = %s WHERE session_id = %s", (title, session.session_id))


def name_if_silent(tx: Tx, session_id: UUID, subject: str) -> None:
    """Title a session after its first piece of work, unless a message came first."""
    tx.run(
        "UPDATE sessions SET title = %s WHERE session_id = %s AND title = %s AND turn_count = 0",
        (shortened(subject, TITLE_CHARS), session_id, UNTITLED),
    )


def delete(tx: Tx, session: Session) -> None:
    """Its entries, turns and events go with it, by their foreign keys."""
    tx.run("DELETE FROM sessions WHERE session_id = %s", (session.session_id,))


def list_for(
    tx: Tx, user_id: str, within: Sequence[Access] | None, window: Window
) -> Page[SessionSummary]:
    sql = f"""{_SELECT} WHERE s.user_id = %(user)s
              AND (%(projects)s::uuid[] IS NULL OR project_id = ANY(%(projects)s))"""
    ids = None if within is None else [each.project_id for each in within]
    params = {"user": user_id, "projects": ids}
    return page(tx, SessionSummary, sql, params, window, by=("created_at", "session_id"))


def current_in(tx: Tx, access: Access, *, but: UUID | None = None) -> UUID | None:
    """The active session of the project that this person used last."""
    session_id: UUID | None = tx.value(
        """SELECT session_id FROM (
               SELECT session_id, status, updated_at FROM sessions
               WHERE project_id = %s AND user_id = %s AND session_id IS DISTINCT FROM %s
               ORDER BY created_at DESC LIMIT 20) recent
           WHERE status = 'active' ORDER BY updated_at DESC LIMIT 1""",
        (access.project_id, access.user_id, but),
    )
    return session_id


def _owned(tx: Tx, sql: str, user_id: str, session_id: UUID) -> Session:
    session = tx.first(Session, sql, {"session": session_id, "user": user_id})
    if session is None:
        raise NotFound("There is no such session.")
    return session
