"""Artifact rows. Every lookup is scoped to the user."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from whyledger.artifacts import lifecycle
from whyledger.db.database import Tx, jsonb
from whyledger.db.paging import Page, Window, page
from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import Conflict, NotFound
from whyledger.ledger.sessions import Session
from whyledger.projects import projects

PublishTarget = Literal["confluence", "jira", "none"]


class ArtifactFacts(BaseModel):
    """The columns that people see."""

    artifact_id: UUID
    session_id: UUID
    project_id: UUID
    artifact_type: ArtifactType
    title: str
    version: int
    status: lifecycle.Status
    publish_target: PublishTarget
    target_config: dict[str, Any] | None
    external_url: str | None
    external_id: str | None
    error: str | None
    created_by: str
    created_at: datetime
    updated_at: datetime
    published_at: datetime | None
    published_by: str | None


class ArtifactRow(ArtifactFacts):
    user_id: str
    instructions: str | None
    plan_step: int | None
    seen_decision: int
    approved_version: int | None

    @property
    def stage(self) -> str:
        return lifecycle.stage_of(self.status, self.error)

    def require_version(self, version: int | None) -> None:
        if version is not None and version != self.version:
            raise Conflict(
                f"You acted on version {version}, but this artifact is at version {self.version}; "
                "look at that one first.",
                code="wrong_version",
                current_version=self.version,
            )


def insert(tx: Tx, session: Session, **columns: Any) -> ArtifactRow:
    columns |= {
        "user_id": session.user_id,
        "project_id": session.project_id,
        "session_id": session.session_id,
        "change_num": session.change_num,
        "status": "draft",
    }
    values = ", ".join(f"%({name})s" for name in columns)
    sql = f"INSERT INTO artifacts ({', '.join(columns)}) VALUES ({values}) RETURNING *"
    return tx.one(ArtifactRow, sql, _params(columns))


def update(tx: Tx, artifact_id: UUID, **columns: Any) -> ArtifactRow:
    """Set the named columns. The names are keywords in code, never input."""
    assignments = "".join(f"{name} = %({name})s, " for name in columns)
    return tx.one(
        ArtifactRow,
        f"""UPDATE artifacts SET {assignments} updated_at = clock_timestamp()
            WHERE artifact_id = %(artifact_id)s RETURNING *""",
        _params(columns) | {"artifact_id": artifact_id},
    )


def get(tx: Tx, user_id: str, artifact_id: UUID, *, lock: bool = False) -> ArtifactRow:
    sql = "SELECT * FROM artifacts WHERE artifact_id = %s AND user_id = %s"
    row = tx.first(ArtifactRow, sql + " FOR NO KEY UPDATE" * lock, (artifact_id, user_id))
    if row is None:
        raise NotFound("There is no such artifact.")
    return row


def list_for(
    tx: Tx,
    user_id: str,
    window: Window,
    *,
    project: str | None = None,
    session_id: UUID | None = None,
) -> Page[ArtifactRow]:
    where, params = projects.named_filter(project)
    if session_id:
        where += " AND session_id = %(session)s"
    return page(
        tx,
        ArtifactRow,
        f"SELECT * FROM artifacts WHERE user_id = %(user)s AND {where}",
        {"user": user_id, "session": session_id, **params},
        window,
        by=("created_at", "artifact_id"),
    )


def ids_in(tx: Tx, project_id: UUID) -> list[UUID]:
    sql = "SELECT artifact_id FROM artifacts WHERE project_id = %s ORDER BY created_at"
    return tx.values(sql, (project_id,))


def made_in(tx: Tx, session: Session) -> list[ArtifactRow]:
    sql = "SELECT * FROM artifacts WHERE session_id = %s ORDER BY created_at"
    return tx.all(ArtifactRow, sql, (session.session_id,))


def latest(tx: Tx, project_id: UUID, artifact_type: ArtifactType) -> ArtifactRow | None:
    """The project's most recently touched artifact of a type, if it has text and still stands."""
    return tx.first(
        ArtifactRow,
        """SELECT * FROM artifacts
           WHERE project_id = %s AND artifact_type = %s AND version > 0 AND status <> 'rejected'
           ORDER BY updated_at DESC LIMIT 1""",
        (project_id, artifact_type),
    )


def _params(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: jsonb(each) if isinstance(each, dict) else each for name, each in columns.items()}
