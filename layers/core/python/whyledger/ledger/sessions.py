"""Session rows. Every lookup is scoped to the user."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.errors import Conflict, NotFound
from whyledger.projects import projects

SessionStatus = Literal["active", "paused", "completed", "abandoned"]
UNTITLED = "Untitled session"


class SessionSummary(BaseModel):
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
    seen_change: int
    change_num: int
    """The number of the project's latest change."""

    def require_active(self) -> None:
        if self.status != "active":
            way_on = "resume it" if self.status == "paused" else "start a new one in its project"
            raise Conflict(f"This session is {self.status}; {way_on}.")


_COLUMNS = """s.session_id, s.user_id, s.project_id, s.title, s.status, s.turn_count, s.ledger_seq,
    s.seen_change, s.created_at, s.updated_at, s.ended_at, p.name AS project, p.change_num"""
_SELECT = f"SELECT {_COLUMNS} FROM sessions s JOIN projects p USING (project_id)"
_OWNED = "s.session_id = %(session)s AND s.user_id = %(user)s"


def create(tx: Tx, user_id: str, project_id: UUID, title: str) -> Session:
    session_id = tx.value(
        """INSERT INTO sessions (user_id, project_id, title) VALUES (%s, %s, %s)
           RETURNING session_id""",
        (user_id, project_id, title),
    )
    return get(tx, user_id, session_id)


def get(tx: Tx, user_id: str, session_id: UUID) -> Session:
    return _owned(tx, f"{_SELECT} WHERE {_OWNED}", user_id, session_id)


def lock(tx: Tx, user_id: str, session_id: UUID) -> Session:
    return _owned(tx, f"{_SELECT} WHERE {_OWNED} FOR NO KEY UPDATE OF s", user_id, session_id)


def begin_change(tx: Tx, user_id: str, session_id: UUID) -> Session:
    """Lock the project and then the session, and take the project's next change number.

    The caller stamps the rows that it changes with `change_num`, which is how other sessions
    find them, and records the change in this session's ledger.
    """
    sql = f"""
        WITH p AS (
            UPDATE projects SET change_num = change_num + 1
            WHERE project_id = (SELECT project_id FROM sessions s WHERE {_OWNED}) RETURNING *)
        UPDATE sessions s SET updated_at = clock_timestamp(), seen_change =
            CASE WHEN seen_change = p.change_num - 1 THEN p.change_num ELSE seen_change END
        FROM p WHERE {_OWNED} AND s.project_id = p.project_id RETURNING {_COLUMNS}"""
    return _owned(tx, sql, user_id, session_id)


def set_status(tx: Tx, session: Session, status: SessionStatus) -> None:
    tx.run(
        """UPDATE sessions SET status = %s, updated_at = clock_timestamp(),
                  ended_at = CASE WHEN %s THEN clock_timestamp() END WHERE session_id = %s""",
        (status, status in ("completed", "abandoned"), session.session_id),
    )


def set_title(tx: Tx, session: Session, title: str) -> None:
    tx.run("UPDATE sessions SET title = %s WHERE session_id = %s", (title, session.session_id))


def delete(tx: Tx, session: Session) -> None:
    """Its entries, turns, events and artifacts go with it, by their foreign keys."""
    tx.run("DELETE FROM sessions WHERE session_id = %s", (session.session_id,))


def list_for(tx: Tx, user_id: str, project: str | None, window: Window) -> Page[SessionSummary]:
    in_project, params = projects.named_filter(project)
    sql = f"{_SELECT} WHERE s.user_id = %(user)s AND {in_project}"
    by = ("created_at", "session_id")
    return page(tx, SessionSummary, sql, {"user": user_id, **params}, window, by=by)


def audience(tx: Tx, session: Session) -> list[UUID]:
    """Where news of this session's work goes: to it, and to the session the PM is in now."""
    current = tx.value(
        """SELECT session_id FROM (
               SELECT session_id, status, updated_at FROM sessions
               WHERE project_id = %s AND session_id <> %s ORDER BY created_at DESC LIMIT 20) recent
           WHERE status = 'active' ORDER BY updated_at DESC LIMIT 1""",
        (session.project_id, session.session_id),
    )
    return [session.session_id, current] if current else [session.session_id]


def _owned(tx: Tx, sql: str, user_id: str, session_id: UUID) -> Session:
    session = tx.first(Session, sql, {"session": session_id, "user": user_id})
    if session is None:
        raise NotFound("There is no such session.")
    return session
