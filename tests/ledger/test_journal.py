from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from whyledger.ledger import journal, sessions
from whyledger.ledger.entries import NewEntry, Planned
from whyledger.projects import projects


@pytest.fixture
def session_id(db):
    with db.transaction() as tx:
        return sessions.create(tx, projects.create(tx, "pm", "Shop"), "Notes").session_id


def note(summary="noted", **fields):
    return NewEntry(**{"entry_type": "user_clarification", "summary": summary, **fields})


def test_sixteen_concurrent_writers_leave_a_gapless_sequence(db, session_id):
    def write(writer):
        for attempt in range(20):
            with db.autocommit() as tx, tx.connection.transaction(force_rollback=attempt % 4 == 0):
                journal.append(tx, session_id, note(f"{writer}.{attempt}"))

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(write, range(16)))
    with db.autocommit() as tx:
        entries = journal.after(tx, session_id, 0)
    assert [entry.sequence_num for entry in entries] == list(range(1, 16 * 15 + 1))
    assert len({entry.summary for entry in entries}) == 16 * 15


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE session_ledger SET summary = 'rewritten'",
        "UPDATE session_ledger SET promoted_to_ltm = true, reasoning = 'smuggled'",
        "DELETE FROM session_ledger",
        "TRUNCATE session_ledger CASCADE",
    ],
)
def test_the_database_refuses_to_change_an_entry(db, session_id, sql):
    with db.autocommit() as tx:
        journal.append(tx, session_id, note())
        with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
            tx.run(sql)
        assert tx.run("UPDATE session_ledger SET promoted_to_ltm = true, ltm_record_id = 'r'") == 1


def test_an_entry_that_was_rolled_back_never_reaches_the_cached_fold(db, session_id):
    def plan_then_fail():
        with db.transaction() as tx:
            journal.append(tx, session_id, note(payload=Planned(intent="Never committed")))
            assert journal.replay(tx, sessions.get(tx, "pm", session_id)).intent
            raise KeyError

    with pytest.raises(KeyError):
        plan_then_fail()
    with db.transaction() as tx:
        journal.append(tx, session_id, note())
    with db.transaction() as tx:
        assert journal.replay(tx, sessions.get(tx, "pm", session_id)).intent is None


def test_a_query_filters_and_gives_at_most_fifty(db, session_id):
    with db.transaction() as tx:
        for number in range(1, 121):
            journal.append(tx, session_id, note(scope="timeline" if number % 2 else "general"))
        session = sessions.get(tx, "pm", session_id)

        def numbers(**filters):
            return [entry.sequence_num for entry in journal.query(tx, session, **filters)]

        assert numbers(limit=1000) == list(range(71, 121))
        assert numbers(scopes=["timeline"], since_sequence=10, limit=2) == [11, 13]
        assert numbers(types=["decision"]) == []
