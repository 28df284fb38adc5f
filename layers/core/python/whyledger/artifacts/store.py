"""Artifact rows."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from whyledger.artifacts import lifecycle
from whyledger.artifacts.kinds import PublishTarget
from whyledger.db.database import Params, Tx, jsonb
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import NotFound, require_version
from whyledger.ledger.project_ledger import Change
from whyledger.ledger.sessions import Session
from whyledger.ledger.working_context import ArtifactRef
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access
from whyledger.projects.people import name_sql


class BasedOn(DeferredModel):
    artifact_id: UUID
    version: int | None = Field(None, description="By default the approved one, else the latest.")

    @model_validator(mode="before")
    @classmethod
    def _names_one_thing(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("source_id"):
            raise ValueError("give an artifact_id or a source_id, not both")
        return given


class BasedOnSource(DeferredModel):
    source_id: UUID
    artifact_id: SkipJsonSchema[None] = Field(None, exclude=True)


WrittenFrom = BasedOn | BasedOnSource


class ArtifactFacts(DeferredModel):
    """The columns that people see."""

    artifact_id: UUID
    session_id: UUID | None = Field(description="The session that started it, if one did.")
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
    published_by_name: str | None = None
    requested_by: str = Field("", description="Who asked for its first draft, or brought it in.")
    requested_by_name: str = ""
    version_by: str | None = Field(None, description="Who made the current version.")
    version_by_name: str | None = None
    based_on: list[WrittenFrom] = []
    tags: list[str] = Field([], description="With any, it covers only the decisions that have one.")
    since: datetime | None = Field(None, description="Where a status update begins.")


class _Columns(ArtifactFacts):
    instructions: str | None
    plan_step: int | None
    approved_version: int | None
    file_name: str | None
    redraft: bool


class ArtifactRow(_Columns):
    """The stores of versions, reviews and publications take this as proof of access."""

    access: Access

    @property
    def own_session_id(self) -> UUID | None:
        """The session that started it, if that is the reader's. Nobody else may draw on it."""
        return self.session_id if self.requested_by == self.access.user_id else None

    @property
    def stage(self) -> str:
        return lifecycle.stage_of(self.status, self.error)

    def require_version(self, version: int | None) -> None:
        """For actions that need not name a version."""
        if version is not None:
            self.require_seen(version)

    def require_seen(self, version: int | None) -> None:
        require_version("this document", version, self.version, self.version_by_name)


_VERSION_BY = """(SELECT acted_by FROM artifact_versions v
    WHERE (v.artifact_id, v.version) = (artifacts.artifact_id, artifacts.version))"""
_NAMED = f"""*, {name_sql("artifacts.requested_by")} AS requested_by_name,
    {name_sql("artifacts.published_by")} AS published_by_name,
    {_VERSION_BY} AS version_by, {name_sql(_VERSION_BY)} AS version_by_name"""


def access_to(tx: Tx, user_id: str, artifact_id: UUID) -> Access:
    sql = "SELECT project_id FROM artifacts WHERE artifact_id = %s"
    return project_access(tx, user_id, tx.value(sql, (artifact_id,)), "artifact")


def insert(change: Change, **columns: Any) -> ArtifactRow:
    columns |= {
        "requested_by": change.access.user_id,
        "project_id": change.access.project_id,
        "session_id": change.actor.session_id,
        "change_num": change.number,
        "status": "draft",
    }
    values = ", ".join(f"%({name})s" for name in columns)
    sql = f"INSERT INTO artifacts ({', '.join(columns)}) VALUES ({values}) RETURNING {_NAMED}"
    return _rows(change.tx, change.access, sql, _params(columns))[0]


def update(change: Change, artifact: ArtifactRow, **columns: Any) -> ArtifactRow:
    """Set the named columns. The names are keywords in code, never input."""
    assignments = "".join(f"{name} = %({name})s, " for name in columns)
    sql = f"""UPDATE artifacts SET {assignments} change_num = %(change)s,
              updated_at = clock_timestamp() WHERE artifact_id = %(id)s RETURNING {_NAMED}"""
    params = _params(columns) | {"change": change.number, "id": artifact.artifact_id}
    return _rows(change.tx, change.access, sql, params)[0]


def drop_instructions(tx: Tx, session: Session) -> None:
    """They are words of the chat. Only a draft that is still to be written keeps them."""
    sql = """UPDATE artifacts SET instructions = NULL WHERE session_id = %s AND NOT redraft
             AND (version > 0 OR error IS NOT NULL)"""
    tx.run(sql, (session.session_id,))


def erase(change: Change, ids: Collection[UUID]) -> None:
    sql = "DELETE FROM artifacts WHERE artifact_id = ANY(%s) AND project_id = %s"
    change.tx.run(sql, (list(ids), change.access.project_id))


def get(tx: Tx, access: Access, artifact_id: UUID, *, lock: bool = False) -> ArtifactRow:
    for row in _where(tx, access, "artifact_id = %s" + " FOR NO KEY UPDATE" * lock, artifact_id):
        return row
    raise NotFound("There is no such document.")


def get_for(tx: Tx, user_id: str, artifact_id: UUID, *, lock: bool = False) -> ArtifactRow:
    """For a caller that has only the id, and so does not know the project yet."""
    return get(tx, access_to(tx, user_id, artifact_id), artifact_id, lock=lock)


def list_in(
    tx: Tx, accesses: Sequence[Access], window: Window, *, session_id: UUID | None = None
) -> Page[ArtifactRow]:
    by_project = {each.project_id: each for each in accesses}
    sql = f"SELECT {_NAMED} FROM artifacts WHERE project_id = ANY(%(projects)s)"
    rows = page(
        tx,
        _Columns,
        sql + " AND session_id = %(session)s" * bool(session_id),
        {"projects": list(by_project), "session": session_id},
        window,
        by=("created_at", "artifact_id"),
    )
    items = [ArtifactRow(**vars(row), access=by_project[row.project_id]) for row in rows.items]
    return Page(items=items, next=rows.next)


def by_ids(tx: Tx, access: Access, ids: Collection[UUID]) -> list[ArtifactRow]:
    return _where(tx, access, "artifact_id = ANY(%s) ORDER BY created_at", list(ids))


def all_in(tx: Tx, access: Access) -> list[ArtifactRow]:
    return _where(tx, access, "true ORDER BY created_at")


def unwritten_or(tx: Tx, access: Access, ids: Collection[UUID]) -> list[ArtifactRow]:
    """These, and those that have no text yet."""
    condition = "(version = 0 OR artifact_id = ANY(%s)) ORDER BY created_at"
    return _where(tx, access, condition, list(ids))


def with_status(tx: Tx, access: Access, status: lifecycle.Status) -> list[ArtifactRow]:
    return _where(tx, access, "status = %s ORDER BY created_at", status)


def of_type(tx: Tx, access: Access, artifact_type: ArtifactType) -> list[ArtifactRow]:
    """The most recently touched first."""
    return _where(tx, access, "artifact_type = %s ORDER BY updated_at DESC", artifact_type)


def refs(tx: Tx, access: Access) -> list[ArtifactRef]:
    return tx.all(
        ArtifactRef,
        """SELECT artifact_id, artifact_type AS type, title, version, status, publish_target,
                  target_config, external_url
           FROM artifacts WHERE project_id = %s ORDER BY created_at""",
        (access.project_id,),
    )


def made_in(tx: Tx, access: Access, session_id: UUID) -> list[ArtifactRow]:
    return _where(tx, access, "session_id = %s ORDER BY created_at", session_id)


def _where(tx: Tx, access: Access, condition: str, *params: object) -> list[ArtifactRow]:
    sql = f"SELECT {_NAMED} FROM artifacts WHERE project_id = %s AND {condition}"
    return _rows(tx, access, sql, (access.project_id, *params))


def _rows(tx: Tx, access: Access, sql: str, params: Params) -> list[ArtifactRow]:
    return [ArtifactRow(**row, access=access) for row in tx.rows(sql, params)]


def _params(columns: dict[str, Any]) -> dict[str, Any]:
    as_json = {
        x: jsonb(columns[x]) for x in ("target_config", "based_on") if columns.get(x) is not None
    }
    return columns | as_json
