"""The immutable versions of an artifact's text."""

import re
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from pydantic import Field

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.documents import unified_diff
from whyledger.errors import NotFound
from whyledger.projects import names
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql

if TYPE_CHECKING:
    from whyledger.artifacts.new_text import NewText

BY_HAND = "pm_edit"
IMPORTED = "Imported"
"""The change summary of a version that is a file as it was brought."""
_NAME = f"{name_sql('artifact_versions.acted_by')} AS acted_by_name"


class VersionSummary(DeferredModel):
    version: int
    title: str
    change_summary: str
    created_by: str
    acted_by: str = Field(description="The person who wrote it, or asked for it.")
    acted_by_name: str
    created_at: datetime


class Version(VersionSummary):
    content: str


class Untied(DeferredModel):
    """A reference that means no decision of this project, and the Markdown that holds it."""

    ref: str
    text: str


class StoredVersion(Version):
    outline: dict[str, Any]
    untied: list[Untied]
    left_out: list[str]


def insert(
    tx: Tx,
    artifact: ArtifactRow,
    text: "NewText",
    change_summary: str,
    created_by: str,
    *,
    is_edit: bool,
) -> int:
    number = artifact.version + 1
    tx.run(
        """INSERT INTO artifact_versions (artifact_id, version, title, content, outline, untied,
               left_out, change_summary, created_by, acted_by, authors)
           VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)""",
        (artifact.artifact_id, number, text.title, text.content, jsonb(text.outline),
         jsonb(text.untied), list(text.left_out), change_summary, created_by,
         artifact.access.user_id, _next_authors(tx, artifact, text.content, is_edit)),
    )  # fmt: skip
    return number


def _next_authors(tx: Tx, artifact: ArtifactRow, content: str, is_edit: bool) -> list[str]:
    """Whoever asked for the draft, edited, restored or pulled since the last approval.

    Asking the writer for changes is reviewing, unless it reopens an approved text. Bringing back
    an earlier text brings back its authors.
    """
    actor = artifact.access.user_id
    if artifact.version == artifact.approved_version:
        found = [actor]
    else:
        found = authors(tx, artifact) + [actor] * (is_edit or artifact.redraft)
    if is_edit:
        found += tx.values(
            """SELECT unnest(authors) FROM artifact_versions
               WHERE artifact_id = %s AND version < %s AND content = %s ORDER BY version""",
            (artifact.artifact_id, artifact.version, content),
        )
    return list(dict.fromkeys(found))


def authors(tx: Tx, artifact: ArtifactRow) -> list[str]:
    """Of the current version."""
    sql = "SELECT authors FROM artifact_versions WHERE artifact_id = %s AND version = %s"
    return tx.value(sql, (artifact.artifact_id, artifact.version)) or [artifact.requested_by]


def authors_in(tx: Tx, access: Access) -> dict[UUID, list[str]]:
    """Of the current version of each artifact that has one."""
    sql = """SELECT artifact_id, authors FROM artifact_versions
             JOIN artifacts USING (artifact_id, version) WHERE project_id = %s"""
    return {row["artifact_id"]: row["authors"] for row in tx.rows(sql, (access.project_id,))}


def get(tx: Tx, artifact: ArtifactRow, number: int) -> StoredVersion:
    sql = f"""SELECT *, {_NAME} FROM artifact_versions
              WHERE artifact_id = %s AND version = %s::numeric"""
    version = tx.first(StoredVersion, sql, (artifact.artifact_id, number))
    if version is None:
        raise NotFound(f"This document has no version {number}.")
    return version


def current(tx: Tx, artifact: ArtifactRow) -> StoredVersion | None:
    """None until the first draft is written."""
    return get(tx, artifact, artifact.version) if artifact.version else None


def gap_counts(tx: Tx, access: Access) -> dict[UUID, int]:
    """Of the current versions that have any `[Gap: …]`, unless they were rejected."""
    from whyledger.documents import marks

    rows = tx.rows(
        """SELECT artifact_id, v.content FROM artifacts
               JOIN artifact_versions v USING (artifact_id, version)
           WHERE project_id = %s AND status <> 'rejected' AND v.content ILIKE '%%[gap:%%'""",
        (access.project_id,),
    )
    return {row["artifact_id"]: n for row in rows if (n := len(marks.gaps(row["content"])))}


def last_import(tx: Tx, artifact: ArtifactRow) -> StoredVersion | None:
    sql = f"""SELECT *, {_NAME} FROM artifact_versions WHERE artifact_id = %s AND created_by = %s
             AND change_summary = %s ORDER BY version DESC LIMIT 1"""
    return tx.first(StoredVersion, sql, (artifact.artifact_id, BY_HAND, IMPORTED))


def last_written(tx: Tx, artifact: ArtifactRow) -> StoredVersion | None:
    """The latest version that a writer made."""
    sql = f"""SELECT *, {_NAME} FROM artifact_versions WHERE artifact_id = %s AND created_by <> %s
             ORDER BY version DESC LIMIT 1"""
    return tx.first(StoredVersion, sql, (artifact.artifact_id, BY_HAND))


def history(tx: Tx, artifact: ArtifactRow, after: int, limit: int) -> list[VersionSummary]:
    return tx.all(
        VersionSummary,
        f"""SELECT version, title, change_summary, created_by, acted_by, created_at, {_NAME}
           FROM artifact_versions WHERE artifact_id = %s AND version > %s
           ORDER BY version LIMIT %s""",
        (artifact.artifact_id, after, limit),
    )


def authorship(tx: Tx, artifact: ArtifactRow) -> list[tuple[str, bool]]:
    """Each version's text, oldest first, and whether the PM made it."""
    rows = tx.rows(
        "SELECT content, created_by FROM artifact_versions WHERE artifact_id = %s ORDER BY version",
        (artifact.artifact_id,),
    )
    return [(row["content"], row["created_by"] == BY_HAND) for row in rows]


def lines_of(content: str) -> list[str]:
    """Lines as Markdown and editors count them; `splitlines` also breaks at form feeds."""
    return re.split(r"\r\n|\r|\n", content.removesuffix("\n").removesuffix("\r"))


def diff(old: Version, new: Version) -> str:
    """A unified diff, in which a change of line endings alone does not show."""
    labels = f"version {old.version}", f"version {new.version}"
    lines = unified_diff.lines(lines_of(old.content), lines_of(new.content), *labels)
    return "".join(f"{line}\n" for line in lines)


def file_name(title: str) -> str:
    """A name that is safe on any file system, in the title's own script."""
    return (names.for_a_file(title) or "artifact") + ".md"


def added_lines(tx: Tx, artifact: ArtifactRow, version: Version) -> str:
    """The lines that a version brought in. The first has none, and nor has a restored one."""
    sql = """SELECT true FROM artifact_versions
             WHERE artifact_id = %s AND version < %s AND content = %s"""
    if version.version == 1 or tx.value(
        sql, (artifact.artifact_id, version.version, version.content)
    ):
        return ""
    before = set(lines_of(get(tx, artifact, version.version - 1).content))
    return "\n".join(line for line in lines_of(version.content) if line not in before)
