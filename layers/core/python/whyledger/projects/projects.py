"""Project rows. A name means only the person's own project of that name, in any letter case."""

import re
import unicodedata
from datetime import datetime
from typing import Literal
from uuid import UUID

import psycopg
from pydantic import Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.projects import names, people
from whyledger.projects.access import Access, Role, access_to, granted

DEFAULT_NAME = "General"
Counter = Literal["change_num", "decision_num", "question_num", "source_num"]

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
NAMES = "(SELECT project_id, name AS project FROM projects)"
"""For other packages' queries to join."""
_SELECT = f"""SELECT *,
    (SELECT count(*) FROM project_members WHERE project_id = p.project_id) AS member_count,
    (SELECT {people.name_sql("m.user_id")} FROM project_members m
     WHERE project_id = p.project_id AND role = 'owner' AND p.created_by IS DISTINCT FROM %(user)s
     ORDER BY user_id = %(user)s, joined_at LIMIT 1) AS shared_by
    FROM projects p JOIN project_members USING (project_id) WHERE user_id = %(user)s"""


class Project(DeferredModel):
    project_id: UUID
    name: str
    role: Role
    created_at: datetime
    member_count: int = 1
    shared_by: str | None = Field(
        None, description="An owner's name, unless `name` means this project for the caller."
    )


def key_of(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def look_of(name: str) -> str:
    """Equal for two names that a reader cannot tell apart. A new project is stored under it."""
    return key_of(names.visible(name))


def _key_like(tx: Tx, user_id: str, name: str) -> str:
    """The key of the person's project whose name looks like this one, or else a new key.

    Older projects may have unseen characters in their keys, and twins that differ only by those.
    """
    look = look_of(name)
    rows = tx.rows(
        """SELECT name_key FROM projects
           WHERE created_by = %s AND (name_key = %s OR name_key ~ '[^ -~]')
           ORDER BY name_key <> %s, created_at""",
        (user_id, look, key_of(name)),
    )
    return next((row["name_key"] for row in rows if look_of(row["name_key"]) == look), look)


def find(tx: Tx, user_id: str, project: str) -> Access | None:
    """By name or by id. None for a name that is not in use; an unknown id is not found."""
    if project_id := _named(tx, user_id, key_of(project)):
        return access_to(tx, user_id, project_id)
    if _ID.fullmatch(project):
        return access_to(tx, user_id, UUID(project))
    if project_id := _named(tx, user_id, _key_like(tx, user_id, project)):
        return access_to(tx, user_id, project_id)
    _refuse_if_shared(tx, user_id, project)
    return None


def find_or_create(tx: Tx, user_id: str, project: str) -> Access:
    return find(tx, user_id, project) or keyed(tx, user_id, _key_for(tx, user_id, project), project)


def default(tx: Tx, user_id: str) -> Access:
    """For whoever names no project: always their own, whatever is shared with them."""
    return keyed(tx, user_id, key_of(DEFAULT_NAME), DEFAULT_NAME)


def selected(tx: Tx, user_id: str, project: str | None) -> list[Access]:
    """What a list covers: the project that was asked for, or with none all of the person's."""
    if project is None:
        return granted(tx, user_id)
    return [access] if (access := find(tx, user_id, project)) else []


def create(tx: Tx, user_id: str, name: str) -> Access:
    project_id = _insert(tx, user_id, _key_for(tx, user_id, name), name)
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
    """If the member whose project it is has that name in use, it becomes the renamer's."""
    access.require("owner")
    try:
        tx.run(
            """UPDATE projects p SET name = %(name)s, name_key = %(key)s, created_by = CASE
                   WHEN created_by IS NULL OR EXISTS (
                       SELECT FROM projects WHERE created_by = p.created_by AND name_key = %(key)s
                          AND project_id <> p.project_id) THEN %(user)s ELSE created_by END
               WHERE project_id = %(project)s""",
            {
                "name": name,
                "key": _key_for(tx, access.user_id, name),
                "user": access.user_id,
                "project": access.project_id,
            },
        )
    except psycopg.errors.UniqueViolation:
        raise _name_taken() from None
    return get(tx, access)


def pass_name_on(tx: Tx, access: Access, departed: str) -> None:
    """The project becomes the own one of its earliest owner who has no other of that name."""
    tx.run(
        """UPDATE projects p SET created_by = (
               SELECT user_id FROM project_members m
               WHERE project_id = p.project_id AND role = 'owner' AND NOT EXISTS (
                   SELECT FROM projects WHERE created_by = m.user_id AND name_key = p.name_key)
               ORDER BY joined_at LIMIT 1)
           WHERE project_id = %s AND created_by = %s""",
        (access.project_id, departed),
    )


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


def locked(tx: Tx, user_id: str, project_id: UUID) -> Access:
    """Access that no removal or change of role can overtake before the commit."""
    lock(tx, access_to(tx, user_id, project_id).project_id)
    return access_to(tx, user_id, project_id)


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


def _key_for(tx: Tx, user_id: str, name: str) -> str:
    if key := _key_like(tx, user_id, name):
        return key
    raise Invalid("A project's name needs a character that can be seen.")


def _named(tx: Tx, user_id: str, key: str) -> UUID | None:
    sql = "SELECT project_id FROM projects WHERE created_by = %s AND name_key = %s"
    project_id: UUID | None = tx.value(sql, (user_id, key))
    return project_id


def _refuse_if_shared(tx: Tx, user_id: str, name: str) -> None:
    """The person may mean a new project of their own, and must not write to others' by mistake."""
    sql = f"{_SELECT} AND name_key = ANY(%(keys)s) ORDER BY joined_at"
    if shared := tx.all(Project, sql, {"user": user_id, "keys": [key_of(name), look_of(name)]}):
        which = " or ".join(f"{each.project_id} (from {each.shared_by})" for each in shared)
        raise Conflict(
            f"You have no project of your own called “{shared[0].name}”, but one is shared with "
            f"you. Give its id in place of the name: {which}.",
            code="shared_project",
            project_id=shared[0].project_id,
            project_ids=[each.project_id for each in shared],
        )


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
