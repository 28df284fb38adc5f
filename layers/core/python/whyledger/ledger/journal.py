"""Append to a session's ledger, read it, and replay it."""

import threading
from collections.abc import Sequence
from uuid import UUID

from cachetools import LRUCache

from whyledger.db.database import Tx, jsonb
from whyledger.errors import NotFound
from whyledger.ledger.entries import Entry, EntryType, NewEntry
from whyledger.ledger.fold import State, apply, fold
from whyledger.ledger.sessions import Session

QUERY_LIMIT = 50

# An entry that names a step of the project's ledger reads as that step, or as blank once erased.
# Research's words are an excerpt under the entry's id, and are likewise blank once withheld.
_OF_STEP = ", ".join(
    f"coalesce(p.{column}, s.{column}) AS {column}"
    for column in ["scope", "raw_options", "jira_keys", "related_entries", "child_agent"]
)
_WORDED = f"""
    SELECT entry_id, s.session_id, sequence_num, s.timestamp, s.entry_type, s.source, artifact_ids,
        payload, promoted_to_ltm, ltm_record_id, {_OF_STEP},
        coalesce(p.summary, nullif(s.summary, ''), x.text, '') AS summary,
        coalesce(p.reasoning, s.reasoning, CASE WHEN s.summary <> '' THEN x.text END) AS reasoning
    FROM session_ledger s LEFT JOIN project_ledger p USING (entry_id)
        LEFT JOIN excerpts x ON excerpt_id = entry_id AND x.session_id = s.session_id"""

# Folds of committed entries. The ledger only grows, so one can be behind but never wrong.
_folds: LRUCache[UUID, State] = LRUCache(maxsize=1024)
_folds_lock = threading.Lock()


def append(tx: Tx, session_id: UUID, new: NewEntry) -> Entry:
    """Add an entry under the session's next number, which locks the session until the commit."""
    row = tx.row(
        """WITH counted AS (
               UPDATE sessions SET ledger_seq = ledger_seq + 1 WHERE session_id = %s
               RETURNING session_id, ledger_seq)
           INSERT INTO session_ledger (
               session_id, sequence_num, entry_id, entry_type, scope, summary, reasoning,
               raw_options, artifact_ids, jira_keys, related_entries, child_agent, source, payload)
           SELECT session_id, ledger_seq, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s
           FROM counted RETURNING sequence_num, timestamp""",
        (
            session_id,
            new.entry_id,
            new.entry_type,
            new.scope,
            new.summary,
            new.reasoning,
            new.raw_options and jsonb(new.raw_options),
            new.artifact_ids,
            new.jira_keys,
            new.related_entries,
            new.child_agent,
            new.source,
            jsonb(new.payload),
        ),
    )
    if row is None:
        raise NotFound("There is no such session.")
    entry = Entry(**vars(new), **row, session_id=session_id)
    tx.after_commit(lambda: _advance(entry))
    return entry


def contains(tx: Tx, entry_id: UUID) -> bool:
    return bool(tx.value("SELECT true FROM session_ledger WHERE entry_id = %s", (entry_id,)))


def after(tx: Tx, session_id: UUID, sequence_num: int) -> list[Entry]:
    return tx.all(
        Entry,
        """SELECT * FROM session_ledger WHERE session_id = %s AND sequence_num > %s
           ORDER BY sequence_num""",
        (session_id, sequence_num),
    )


def query(
    tx: Tx,
    session: Session,
    *,
    types: Sequence[EntryType] = (),
    scopes: Sequence[str] = (),
    since_sequence: int | None = None,
    limit: int = QUERY_LIMIT,
) -> list[Entry]:
    """The entries that follow `since_sequence`, or without it the latest; oldest first."""
    entries = tx.all(
        Entry,
        f"""SELECT * FROM ({_WORDED}) entries
            WHERE session_id = %(session)s AND sequence_num > %(since)s::numeric AND summary <> ''
              AND (cardinality(%(types)s::text[]) = 0 OR entry_type = ANY(%(types)s))
              AND (cardinality(%(scopes)s::text[]) = 0 OR scope = ANY(%(scopes)s))
            ORDER BY sequence_num {"DESC" if since_sequence is None else "ASC"} LIMIT %(limit)s""",
        {
            "session": session.session_id,
            "since": since_sequence or 0,
            "types": list(types),
            "scopes": list(scopes),
            "limit": max(1, min(limit, QUERY_LIMIT)),
        },
    )
    return sorted(entries, key=lambda entry: entry.sequence_num)


def replay(tx: Tx, session: Session) -> State:
    """The fold as of `session`. It reads the ledger only if another process has written to it."""
    with _folds_lock:
        state = _folds.get(session.session_id)
    if state is None or state.sequence_num != session.ledger_seq:
        stored = tx.value(
            "SELECT stm_snapshot FROM sessions WHERE session_id = %s", (session.session_id,)
        )
        snapshot = State.model_validate(stored or {})
        if state is None or snapshot.sequence_num > state.sequence_num:
            state = snapshot
    # This transaction's own entries reach the cache only when it commits.
    if state.sequence_num < session.ledger_seq:
        state = fold(after(tx, session.session_id, state.sequence_num), state)
    tx.after_commit(lambda: _remember(session.session_id, state))
    return state


def drop_cached(session_id: UUID) -> None:
    with _folds_lock:
        _folds.pop(session_id, None)


def _remember(session_id: UUID, state: State) -> None:
    with _folds_lock:
        known = _folds.get(session_id)
        if known is None or known.sequence_num < state.sequence_num:
            _folds[session_id] = state


def _advance(entry: Entry) -> None:
    with _folds_lock:
        known = _folds.get(entry.session_id)
        if known and known.sequence_num == entry.sequence_num - 1:
            _folds[entry.session_id] = apply(known, entry)
