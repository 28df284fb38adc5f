"""The immutable versions of an artifact's text."""

import difflib
import re
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound

if TYPE_CHECKING:
    from whyledger.artifacts.new_text import NewText

BY_HAND = "pm_edit"
IMPORTED = "Imported"
"""The change summary of a version that is a file as it was brought."""


class VersionSummary(DeferredModel):
    version: int
    title: str
    change_summary: str
    created_by: str
    acted_by: str = Field(description="The person who wrote it, or asked for it.")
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
    tx: Tx, artifact: ArtifactRow, text: "NewText", change_summary: str, created_by: str
) -> int:
    number = artifact.version + 1
    tx.run(
        """INSERT INTO artifact_versions (artifact_id, version, title, content, outline, untied,
               left_out, change_summary, created_by, acted_by)
           VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)""",
        (artifact.artifact_id, number, text.title, text.content, jsonb(text.outline),
         jsonb(text.untied), list(text.left_out), change_summary, created_by,
         artifact.access.user_id),
    )  # fmt: skip
    return number


def get(tx: Tx, artifact: ArtifactRow, number: int) -> StoredVersion:
    sql = "SELECT * FROM artifact_versions WHERE artifact_id = %s AND version = %s::numeric"
    version = tx.first(StoredVersion, sql, (artifact.artifact_id, number))
    if version is None:
        raise NotFound(f"This artifact has no version {number}.")
    return version


def current(tx: Tx, artifact: ArtifactRow) -> StoredVersion | None:
    """None until the first draft is written."""
    return get(tx, artifact, artifact.version) if artifact.version else None


def last_import(tx: Tx, artifact: ArtifactRow) -> StoredVersion | None:
    sql = """SELECT * FROM artifact_versions WHERE artifact_id = %s AND created_by = %s
             AND change_summary = %s ORDER BY version DESC LIMIT 1"""
    return tx.first(StoredVersion, sql, (artifact.artifact_id, BY_HAND, IMPORTED))


def last_written(tx: Tx, artifact: ArtifactRow) -> StoredVersion | None:
    """The latest version that a writer made."""
    sql = """SELECT * FROM artifact_versions WHERE artifact_id = %s AND created_by <> %s
             ORDER BY version DESC LIMIT 1"""
    return tx.first(StoredVersion, sql, (artifact.artifact_id, BY_HAND))


def history(tx: Tx, artifact: ArtifactRow, after: int, limit: int) -> list[VersionSummary]:
    return tx.all(
        VersionSummary,
        """SELECT version, title, change_summary, created_by, acted_by, created_at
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
    names = f"version {old.version}", f"version {new.version}"
    lines = difflib.unified_diff(lines_of(old.content), lines_of(new.content), *names, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def file_name(title: str) -> str:
    """A name that is safe on any file system, in the title's own script."""
    return ("-".join(re.findall(r"\w+", title.lower()))[:60] or "artifact") + ".md"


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
