"""Comments on an artifact, in threads. They are kept beside its text, and are never published."""

from collections import defaultdict
from datetime import datetime
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.documents.moved_lines import follow
from whyledger.errors import Invalid, NotFound
from whyledger.ledger.parts import shortened
from whyledger.projects.access import Access
from whyledger.projects.people import name_sql

QUOTE_CHARS = 300


class ThreadComment(DeferredModel):
    comment_id: UUID
    text: str
    written_by: str
    written_by_name: str
    created_at: datetime


class Thread(DeferredModel):
    thread_id: UUID
    artifact_id: UUID
    version: int = Field(description="The one on which it was started.")
    quote: str | None = Field(description="Its line as it was then. Null if it is on no line.")
    line: int | None = Field(description="Where that line is in the current version.")
    line_gone: bool
    resolved_by: str | None = Field(description="Null while it is open.")
    resolved_by_name: str | None
    resolved_at: datetime | None
    created_at: datetime
    comments: list[ThreadComment]


_SELECT = f"""
    SELECT t.*, {name_sql("t.resolved_by")} AS resolved_by_name,
        CASE WHEN last_version = a.version THEN last_line END AS line,
        last_line IS NOT NULL AND last_version <> a.version AS line_gone,
        (SELECT json_agg(said ORDER BY created_at) FROM (
             SELECT c.*, {name_sql("c.written_by")} AS written_by_name
             FROM thread_comments c WHERE c.thread_id = t.thread_id) said) AS comments
    FROM comment_threads t JOIN artifacts a USING (artifact_id)"""


def start(tx: Tx, artifact: ArtifactRow, version: int, line: int | None, text: str) -> Thread:
    """On an earlier version too: its writer may not have seen the latest."""
    content = versions.get(tx, artifact, version).content
    thread_id = tx.value(
        """INSERT INTO comment_threads (artifact_id, version, last_version, last_line, quote)
           VALUES (%s, %s, %s, %s, %s) RETURNING thread_id""",
        (artifact.artifact_id, version, version, line, line and _quote(content, line)),
    )
    if version != artifact.version:
        follow_lines(tx, artifact)
    return reply(tx, artifact, thread_id, text)


def reply(tx: Tx, artifact: ArtifactRow, thread_id: UUID, text: str) -> Thread:
    tx.run(
        """INSERT INTO thread_comments (thread_id, text, written_by)
           SELECT thread_id, %s, %s FROM comment_threads
           WHERE thread_id = %s AND artifact_id = %s""",
        (text.strip(), artifact.access.user_id, thread_id, artifact.artifact_id),
    )
    return get(tx, artifact, thread_id)


def set_resolved(tx: Tx, artifact: ArtifactRow, thread_id: UUID, resolved: bool) -> Thread:
    tx.run(
        """UPDATE comment_threads SET resolved_by = CASE WHEN %(resolved)s THEN %(user)s END,
                  resolved_at = CASE WHEN %(resolved)s THEN clock_timestamp() END
           WHERE thread_id = %(thread)s AND artifact_id = %(artifact)s
             AND (resolved_by IS NOT NULL) <> %(resolved)s""",
        {
            "resolved": resolved,
            "user": artifact.access.user_id,
            "thread": thread_id,
            "artifact": artifact.artifact_id,
        },
    )
    return get(tx, artifact, thread_id)


def delete_comment(tx: Tx, thread: Thread, comment: ThreadComment) -> None:
    """The last one takes its thread with it."""
    tx.run("DELETE FROM thread_comments WHERE comment_id = %s", (comment.comment_id,))
    if thread.comments == [comment]:
        tx.run("DELETE FROM comment_threads WHERE thread_id = %s", (thread.thread_id,))


def get(tx: Tx, artifact: ArtifactRow, thread_id: UUID) -> Thread:
    sql = f"{_SELECT} WHERE artifact_id = %s AND thread_id = %s"
    if thread := tx.first(Thread, sql, (artifact.artifact_id, thread_id)):
        return thread
    raise NotFound("This document has no such thread.")


def of(tx: Tx, artifact: ArtifactRow) -> list[Thread]:
    sql = f"{_SELECT} WHERE artifact_id = %s ORDER BY t.created_at"
    return tx.all(Thread, sql, (artifact.artifact_id,))


def open_in(tx: Tx, access: Access) -> defaultdict[UUID, list[Thread]]:
    """By artifact."""
    found = defaultdict(list)
    sql = f"{_SELECT} WHERE project_id = %s AND resolved_by IS NULL ORDER BY t.created_at"
    for thread in tx.all(Thread, sql, (access.project_id,)):
        found[thread.artifact_id].append(thread)
    return found


def follow_lines(tx: Tx, artifact: ArtifactRow) -> None:
    """Place each thread in the current version. A line that is gone may come back later."""
    behind = tx.rows(
        """SELECT last_version, array_agg(last_line) AS lines FROM comment_threads
           WHERE artifact_id = %s AND last_version < %s AND last_line IS NOT NULL
           GROUP BY last_version""",
        (artifact.artifact_id, artifact.version),
    )
    for row in behind:
        old, new = (
            versions.lines_of(versions.get(tx, artifact, number).content)
            for number in (row["last_version"], artifact.version)
        )
        moved = follow(old, new, row["lines"])
        tx.run(
            """UPDATE comment_threads SET last_version = %s, last_line = later
               FROM unnest(%s::integer[], %s::integer[]) moved (earlier, later)
               WHERE artifact_id = %s AND last_version = %s AND last_line = earlier""",
            (artifact.version, list(moved), list(moved.values()), artifact.artifact_id,
             row["last_version"]),
        )  # fmt: skip


def _quote(content: str, line: int) -> str:
    require_line(content, line)
    return shortened(versions.lines_of(content)[line - 1], QUOTE_CHARS)


def require_line(content: str, line: int) -> None:
    if line > (last := len(versions.lines_of(content)) if content else 0):
        raise Invalid(f"A comment is on line {line}, but the text has {last} lines.")
