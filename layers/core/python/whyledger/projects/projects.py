"""Project rows. A name means the project of that name that the person made, in any letter case."""

import re
import unicodedata
from datetime import datetime
from typing import Literal
from uuid import UUID

import psycopg

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound
from whyledger.projects.access import Access, Role, access_to, granted

DEFAULT_NAME = "General"
Counter = Literal["change_num", "decision_num", "question_num", "source_num"]

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
NAMES = "(SELECT project_id, name AS project FROM projects)"
"""For other packages' queries to join."""
_SELECT = "SELECT * FROM projects JOIN project_members USING (project_id) WHERE user_id = %(user)s"


class Project(DeferredModel):
    project_id: UUID
    name: str
    role: Role
    created_at: datetime


def key_of(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def find(tx: Tx, user_id: str, project: str) -> Access | None:
    """By name or by id. None for a name that is not in use; an unknown id is not found."""
    if project_id := _named(tx, user_id, key_of(project)):
        return access_to(tx, user_id, project_id)
    return access_to(tx, user_id, UUID(project)) if _ID.fullmatch(project) else None


def find_or_create(tx: Tx, user_id: str, project: str) -> Access:
    return find(tx, user_id, project) or keyed(tx, user_id, key_of(project), project)


def selected(tx: Tx, user_id: str, project: str | None) -> list[Access]:
    """What a list covers: the project that was asked for, or with none all of the person's."""
    if project is None:
        return granted(tx, user_id)
    return [access] if (access := find(tx, user_id, project)) else []


def create(tx: Tx, user_id: str, name: str) -> Access:
    project_id = _insert(tx, user_id, key_of(name), name)
    if project_id is None:
        raise _name_taken()
    return access_to(tx, user_id, project_id)


def keyed(tx: Tx, user_id: str, key: str, name: str) -> Access:
    """The person's project under this exact key, made if it is new."""
    return access_to(tx, user_id, _insert(tx, user_id, key, name) or _named(tx, user_id, key))


def get(tx: Tx, access: Access) -> Project:
    params = {"user": access.user_id, "project": access.project_id}
    return tx.one(Project, f"{_SELECT} AND project_id = %(project)s", params)


def list_for(tx: Tx, user_id: str, window: Window) -> Page[Project]:
    return page(tx, Project, _SELECT, {"user": user_id}, window, by=("created_at", "project_id"))


def rename(tx: Tx, access: Access, name: str) -> Project:
    access.require("owner")
    try:
        tx.run(
            "UPDATE projects SET name = %s, name_key = %s WHERE project_id = %s",
            (name, key_of(name), access.project_id),
        )
    except psycopg.errors.UniqueViolation:
        raise _name_taken() from None
    return get(tx, access)


def delete(tx: Tx, access: Access) -> None:
    """All that the project holds goes with it, by foreign keys."""
    access.require("owner")
    tx.run("DELETE FROM projects WHERE project_id = %s", (access.project_id,))


def delete_keyed(tx: Tx, user_id: str, key: str | None) -> int:
    """Delete the person's project under this key, or with none all that they made."""
    sql = "DELETE FROM projects WHERE created_by = %s AND name_key = coalesce(%s, name_key)"
    return tx.run(sql, (user_id, key))


def lock(tx: Tx, project_id: UUID) -> None:
    """Take this before the lock of an artifact, or of a second session."""
    tx.run("SELECT FROM projects WHERE project_id = %s FOR NO KEY UPDATE", (project_id,))


def next_number(tx: Tx, access: Access, counter: Counter) -> int:
    """Take a number that is never used again. This locks the project."""
    number: int | None = tx.value(
        f"UPDATE projects SET {counter} = {counter} + 1 WHERE project_id = %s RETURNING {counter}",
        (access.project_id,),
    )
    if number is None:
        raise NotFound("There is no such project.")
    return number


def last_number(tx: Tx, access: Access, counter: Counter) -> int:
    sql = f"SELECT {counter} FROM projects WHERE project_id = %s"
    return int(tx.value(sql, (access.project_id,)) or 0)


def _named(tx: Tx, user_id: str, key: str) -> UUID | None:
    sql = "SELECT project_id FROM projects WHERE created_by = %s AND name_key = %s"
    project_id: UUID | None = tx.value(sql, (user_id, key))
    return project_id


def _insert(tx: Tx, user_id: str, key: str, name: str) -> UUID | None:
    project_id: UUID | None = tx.value(
        """WITH made AS (
               INSERT INTO projects (created_by, name, name_key) VALUES (%s, %s, %s)
               ON CONFLICT DO NOTHING RETURNING project_id, created_by)
           INSERT INTO project_members SELECT *, 'owner' FROM made RETURNING project_id""",
        (user_id, name, key),
    )
    return project_id


def _name_taken() -> Conflict:
    return Conflict("You have another project with that name.", code="name_taken")


def unremembered_since(tx: Tx, project_id: UUID) -> int | None:
    """The last change that memory took in, if there are later ones."""
    sql = """SELECT remembered_change FROM projects
             WHERE project_id = %s AND remembered_change < change_num"""
    since: int | None = tx.value(sql, (project_id,))
    return since


def mark_remembered(tx: Tx, project_id: UUID) -> None:
    sql = "UPDATE projects SET remembered_change = change_num WHERE project_id = %s"
    tx.run(sql, (project_id,))
