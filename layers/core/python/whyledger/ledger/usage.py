"""The tokens that a session or a project has used. A person's chats count for them alone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal
from uuid import UUID

import psycopg

from whyledger.db.database import Database, Tx
from whyledger.errors import Unavailable
from whyledger.ledger.sessions import Session
from whyledger.metering import Tokens, metered
from whyledger.projects.access import Access

log = logging.getLogger(__name__)

Purpose = Literal["chat", "research", "drafts", "memory"]

_SUMS = ", ".join(f"sum({name})::bigint AS {name}" for name in Tokens.model_fields)


class UsagePart(Tokens):
    purpose: Purpose


class Usage(Tokens):
    parts: list[UsagePart]


@contextmanager
def recorded(
    db: Database,
    purpose: Purpose,
    project_id: UUID | None,
    private_to: str | None,
    session_id: UUID | None,
) -> Iterator[None]:
    """Store what the model calls inside used, even if the work fails. Hold no lock around it."""
    with metered() as meter:
        try:
            yield
        finally:
            if meter.total.calls:
                row = {"project": project_id, "user": private_to, "purpose": purpose}
                row["session"] = session_id if private_to else None
                row["asked_in"] = None if private_to else session_id
                _save(db, row | meter.total.model_dump())


def of_session(tx: Tx, session: Session) -> Usage:
    return _summed(tx, "session_id = %(id)s OR asked_in = %(id)s", {"id": session.session_id})


def of_project(tx: Tx, access: Access) -> Usage:
    """The shared work and the reader's own. A total of everyone's would show when others chat."""
    return _summed(
        tx,
        "project_id = %(id)s AND (private_to IS NULL OR private_to = %(user)s)",
        {"id": access.project_id, "user": access.user_id},
    )


def _summed(tx: Tx, where: str, names: dict[str, object]) -> Usage:
    sql = f"SELECT purpose, {_SUMS} FROM token_usage WHERE {where} GROUP BY purpose ORDER BY 1"
    parts = tx.all(UsagePart, sql, names)
    return Usage(parts=parts, **sum(parts, Tokens()).model_dump())


_INSERT = """INSERT INTO token_usage (project_id, private_to, session_id, asked_in, purpose,
        calls, input_tokens, cached_tokens, output_tokens, unmeasured_calls)
    VALUES (%(project)s, %(user)s, %(session)s, %(asked_in)s, %(purpose)s, %(calls)s,
        %(input_tokens)s, %(cached_tokens)s, %(output_tokens)s, %(unmeasured_calls)s)"""
# The table grows with sessions, and not with calls.
_ADD = f"""UPDATE token_usage SET {", ".join(f"{x} = {x} + %({x})s" for x in Tokens.model_fields)}
    WHERE usage_id = (
        SELECT usage_id FROM token_usage WHERE project_id = %(project)s AND purpose = %(purpose)s
            AND private_to IS NOT DISTINCT FROM %(user)s
            AND session_id IS NOT DISTINCT FROM %(session)s
            AND asked_in IS NOT DISTINCT FROM %(asked_in)s
        LIMIT 1 FOR UPDATE SKIP LOCKED)"""


def _save(db: Database, row: dict[str, object]) -> None:
    """A count never fails the work, and gives way to an erasure before the two can deadlock."""
    try:
        with db.transaction() as tx:
            tx.run("SET LOCAL lock_timeout = '500ms'")
            if not tx.run(_ADD, row):
                tx.run(_INSERT, row)
    except (psycopg.Error, Unavailable) as error:
        log.warning("A count of tokens was not stored (%s)", type(error).__name__)
