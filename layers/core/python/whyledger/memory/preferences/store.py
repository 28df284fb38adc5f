"""Preferences, which hold across a user's sessions and projects. Writes need a transaction."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.memory.preferences import retention, settings, statements
from whyledger.memory.preferences.owner import Owner, checked
from whyledger.memory.preferences.statements import GENERAL, Statement
from whyledger.search import wording

MOST = 200
LEARNING_LAG = timedelta(minutes=10)
"""How long after a turn something may still be learned from it."""
IN_FORCE = "SELECT * FROM preferences WHERE user_id = %(user)s AND replaced_by IS NULL"

Source = Literal["stated", "learned"]


class Preference(Statement):
    preference_id: UUID
    source: Source = Field(description="`learned` by AgentCore Memory, or `stated` by the user.")
    session_id: UUID | None
    created_at: datetime
    used_at: datetime


@dataclass(frozen=True)
class Remembered:
    preference: Preference
    replaced: list[Preference]
    resembling: list[Preference]
    """Still in force, and perhaps meant to be replaced: only the user can say."""


def remember_preference(
    tx: Tx, owner: Owner, category: str | None, preference: str | None, value: str
) -> Remembered:
    """`preference` names it, and None makes `value` free text. The newer replaces the older."""
    new = checked(
        Statement, category=category or GENERAL, preference=preference or None, value=value
    )
    settings.require_long_term(tx, owner.user_id)
    owner.lock(tx)
    held = in_force(tx, owner)
    replaced = [old for old in held if statements.replaces(new, old)]
    kept = [old for old in held if old not in replaced]
    if len(kept) >= MOST:
        raise Conflict(f"At most {MOST} preferences are kept; delete one first.", code="full")
    saved = _insert(tx, owner, new, "stated", replaced)
    detail = "Replaced a preference" if replaced else "Remembered a preference"
    owner.announce(tx, "remember_preference", detail, [saved.preference_id])
    return Remembered(saved, replaced, [old for old in kept if statements.resembles(new, old)])


def recall_preferences(
    tx: Tx, owner: Owner, query: str = "", category: str | None = None
) -> list[Preference]:
    """Those that share words with the query, best first; with no query, all, newest first."""
    held = in_force(tx, owner) if settings.get(tx, owner.user_id).long_term else []
    if category:
        held = [each for each in held if wording.plain(each.category) == wording.plain(category)]
    found = statements.matching(query, held, lambda each: each.text)
    ids = [each.preference_id for each in found]
    retention.mark_used(tx, owner, "preferences", ids)
    owner.announce(tx, "recall_preferences", f"Preferences recalled: {len(ids)}", ids)
    return found


def in_force(tx: Tx, owner: Owner) -> list[Preference]:
    return tx.all(Preference, f"{IN_FORCE} ORDER BY created_at DESC", owner.params)


def listed(tx: Tx, user_id: str, window: Window) -> Page[Preference]:
    by = ("created_at", "preference_id")
    return page(tx, Preference, IN_FORCE, {"user": user_id}, window, by=by)


def replaced_by(tx: Tx, user_id: str, ids: Collection[UUID]) -> dict[UUID, list[Preference]]:
    """For each of these, what an undo would put back in force."""
    found: dict[UUID, list[Preference]] = {each: [] for each in ids}
    for row in tx.rows(
        """SELECT * FROM preferences WHERE user_id = %s AND replaced_by = ANY(%s)
           ORDER BY created_at""",
        (user_id, list(ids)),
    ):
        found[row["replaced_by"]].append(Preference.model_validate(row))
    return found


def supersede(tx: Tx, owner: Owner, old_id: UUID, new_id: UUID) -> None:
    """The user says that one preference takes another's place."""
    owner.lock(tx)
    old, new = get(tx, owner, old_id), get(tx, owner, new_id)
    if old == new:
        raise Invalid("A preference cannot replace itself.")
    _mark_replaced(tx, [old], new_id)
    owner.announce(tx, "remember_preference", "Replaced a preference", [new_id])


def keep_both(tx: Tx, owner: Owner, preference_id: UUID) -> None:
    """Put back in force what this one replaced."""
    owner.lock(tx)
    get(tx, owner, preference_id)
    restored = tx.values(
        """UPDATE preferences SET replaced_by = NULL, used_at = %s WHERE replaced_by = %s
           RETURNING preference_id""",
        (owner.now, preference_id),
    )
    if restored:
        owner.announce(tx, "remember_preference", "Restored a preference", restored)


def undo(tx: Tx, owner: Owner, preference_id: UUID) -> None:
    keep_both(tx, owner, preference_id)
    delete(tx, owner, preference_id)


def delete(tx: Tx, owner: Owner, preference_id: UUID) -> None:
    """Those that it replaced go too. It is shown in this session, else in the one it came from."""
    gone = get(tx, owner, preference_id)
    owner = replace(owner, session_id=owner.session_id or gone.session_id)
    owner.lock(tx)
    tx.run("DELETE FROM preferences WHERE preference_id = %s", (preference_id,))
    tx.run(
        """INSERT INTO preference_tombstones VALUES (%s, %s, %s)
           ON CONFLICT (user_id, fingerprint) DO UPDATE SET deleted_at = excluded.deleted_at""",
        (owner.user_id, _fingerprint(owner, gone), owner.now),
    )
    owner.announce(tx, "forget", "Deleted a preference", [preference_id])


def learn(
    tx: Tx, user_id: str, category: str, text: str, learned_at: datetime | None = None
) -> UUID | None:
    """Take up what was inferred elsewhere, unless the user has said or deleted something like it.

    It names no source, so one from before a deletion may be the deleted one in other words.
    """
    owner = Owner(user_id)
    try:
        new = checked(Statement, category=category or GENERAL, value=text)
    except Invalid:
        return None
    owner.lock(tx)
    deleted = tx.value(
        """SELECT true FROM preference_tombstones
           WHERE user_id = %s AND (fingerprint = %s OR deleted_at > %s) LIMIT 1""",
        (user_id, _fingerprint(owner, new), (learned_at or owner.now) - LEARNING_LAG),
    )
    held, bare = in_force(tx, owner), Statement(value=new.value)
    replaced = [old for old in held if statements.replaces(bare, old)]
    overruled = any(
        old.source == "stated" and (old in replaced or statements.resembles(bare, old))
        for old in held
    )
    full = len(held) - len(replaced) >= MOST
    if deleted or overruled or full or not settings.get(tx, user_id).long_term:
        return None
    return _insert(tx, owner, new, "learned", replaced).preference_id


def unlearn(tx: Tx, user_id: str, ids: Collection[UUID]) -> None:
    tx.run(
        """DELETE FROM preferences
           WHERE user_id = %s AND source = 'learned' AND preference_id = ANY(%s)""",
        (user_id, list(ids)),
    )


def get(tx: Tx, owner: Owner, preference_id: UUID) -> Preference:
    sql = f"{IN_FORCE} AND preference_id = %(id)s"
    found = tx.first(Preference, sql, owner.params | {"id": preference_id})
    if found is None:
        raise NotFound("There is no such preference; it may have been replaced or deleted.")
    return found


def _insert(
    tx: Tx, owner: Owner, new: Statement, source: Source, replaced: list[Preference]
) -> Preference:
    saved = tx.one(
        Preference,
        """INSERT INTO preferences (user_id, session_id, turn_id, category, preference, value,
                                    source, created_at, used_at)
           VALUES (%(user)s, %(session)s, %(turn)s, %(category)s, %(preference)s, %(value)s,
                   %(source)s, clock_timestamp(), %(now)s) RETURNING *""",
        owner.params | new.model_dump() | {"source": source},
    )
    _mark_replaced(tx, replaced, saved.preference_id)
    return saved


def _mark_replaced(tx: Tx, old: list[Preference], by: UUID) -> None:
    sql = "UPDATE preferences SET replaced_by = %s WHERE preference_id = ANY(%s)"
    tx.run(sql, (by, [each.preference_id for each in old]))


def _fingerprint(owner: Owner, statement: Statement) -> UUID:
    return wording.identity(None, owner.user_id, wording.plain(statement.value))
