"""A project is a name under one user, in any letter case."""

import unicodedata
from datetime import datetime
from uuid import UUID

import psycopg
from pydantic import BaseModel

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.errors import Conflict, NotFound

DEFAULT_NAME = "General"


class Project(BaseModel):
    project_id: UUID
    name: str
    created_at: datetime


def key_of(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def find(tx: Tx, user_id: str, name: str) -> Project | None:
    return tx.first(
        Project,
        "SELECT * FROM projects WHERE user_id = %s AND name_key = %s",
        (user_id, key_of(name)),
    )


def find_or_create(tx: Tx, user_id: str, name: str) -> Project:
    return find(tx, user_id, name) or tx.one(
        Project,
        """INSERT INTO projects (user_id, name, name_key) VALUES (%s, %s, %s)
           ON CONFLICT (user_id, name_key) DO UPDATE SET name = projects.name RETURNING *""",
        (user_id, name, key_of(name)),
    )


def list_for(tx: Tx, user_id: str, window: Window) -> Page[Project]:
    sql = "SELECT * FROM projects WHERE user_id = %(user)s"
    return page(tx, Project, sql, {"user": user_id}, window, by=("created_at", "project_id"))


def rename(tx: Tx, user_id: str, project_id: UUID, name: str) -> Project:
    try:
        project = tx.first(
            Project,
            """UPDATE projects SET name = %s, name_key = %s
               WHERE project_id = %s AND user_id = %s RETURNING *""",
            (name, key_of(name), project_id, user_id),
        )
    except psycopg.errors.UniqueViolation:
        raise Conflict("You have another project with that name.", code="name_taken") from None
    if project is None:
        raise NotFound("There is no such project.")
    return project


def lock(tx: Tx, project_id: UUID) -> None:
    """Locks are taken in one order: project, session, artifact, workflow run."""
    tx.run("SELECT FROM projects WHERE project_id = %s FOR NO KEY UPDATE", (project_id,))


def last_decision(tx: Tx, project_id: UUID) -> int:
    return int(tx.value("SELECT decision_num FROM projects WHERE project_id = %s", (project_id,)))


def named_filter(name: str | None) -> tuple[str, dict[str, str]]:
    """A condition on `project_id`, for a query that has a `user` parameter."""
    if name is None:
        return "true", {}
    condition = """project_id = (
        SELECT project_id FROM projects WHERE user_id = %(user)s AND name_key = %(project)s)"""
    return condition, {"project": key_of(name)}
