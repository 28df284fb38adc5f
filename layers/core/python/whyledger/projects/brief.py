"""A project's brief: a page on its problem, users, goals and terms. Every version is kept."""

from collections.abc import Callable
from datetime import datetime

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound, require_version
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql

BRIEF_CHARS = 20_000
LATEST = """(SELECT content FROM project_briefs WHERE project_id = %(project)s
    ORDER BY version DESC LIMIT 1)"""
"""A column for other packages' queries."""
VERSIONS = "(SELECT project_id, version, updated_by, updated_at FROM project_briefs)"
"""For other packages' queries to join."""
_COLUMNS = f"*, {name_sql('project_briefs.updated_by')} AS updated_by_name"


class Brief(DeferredModel):
    content: str = ""
    version: int = Field(0, description="0 until one is saved.")
    updated_by: str | None = None
    updated_by_name: str | None = None
    updated_at: datetime | None = None


def get(tx: Tx, access: Access, version: int | None = None) -> Brief:
    sql = f"""SELECT {_COLUMNS} FROM project_briefs WHERE project_id = %s
             AND version = coalesce(%s::numeric, version) ORDER BY version DESC LIMIT 1"""
    found = tx.first(Brief, sql, (access.project_id, version))
    if version and not found:
        raise NotFound(f"This brief has no version {version}.")
    return found or Brief()


def save(tx: Tx, access: Access, content: str, version: int | None) -> Brief:
    access.require("editor")
    projects.lock(tx, access.project_id)
    current = get(tx, access)
    require_version("this brief", version, current.version, current.updated_by_name)
    if content == current.content:
        return current
    return tx.one(
        Brief,
        f"""INSERT INTO project_briefs (project_id, version, content, updated_by)
           VALUES (%s, %s, %s, %s) RETURNING {_COLUMNS}""",
        (access.project_id, current.version + 1, content, access.user_id),
    )


def redact(tx: Tx, access: Access, without: Callable[[str], str]) -> None:
    """Take text out of every version. An editor that is still open can then not put it back."""
    current = get(tx, access)
    save(tx, access, without(current.content), current.version)
    for old in tx.all(
        Brief, "SELECT * FROM project_briefs WHERE project_id = %s", (access.project_id,)
    ):
        if (kept := without(old.content)) != old.content:
            sql = "UPDATE project_briefs SET content = %s WHERE project_id = %s AND version = %s"
            tx.run(sql, (kept, access.project_id, old.version))
