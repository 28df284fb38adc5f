import threading
from contextlib import closing

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.pm import eventually
from whyledger.agents.orchestrator.outages import is_outage
from whyledger.db import database
from whyledger.db.database import Database
from whyledger.errors import Unavailable


def backend_of(db):
    with db.autocommit() as tx:
        return tx.value("SELECT pg_backend_pid()")


def test_a_connection_that_the_server_has_just_ended_is_not_handed_out(db, database_url):
    ended = backend_of(db)
    with psycopg.connect(database_url, autocommit=True) as admin:
        admin.execute("SELECT pg_terminate_backend(%s)", (ended,))
        alive = "SELECT FROM pg_stat_activity WHERE pid = %s"
        eventually(lambda: admin.execute(alive, (ended,)).rowcount == 0)
    assert backend_of(db) != ended


def test_only_a_connection_that_has_rested_is_in_doubt(db):
    with db.autocommit() as tx:
        connection = tx.connection
    connection.used_at += 60
    assert connection.surely_alive()
    connection.used_at -= 120
    assert not connection.surely_alive()


@pytest.fixture
def alter_database(postgres, database_url):
    name = conninfo_to_dict(database_url)["dbname"]
    with psycopg.connect(postgres.url(), autocommit=True) as admin:
        yield lambda change: admin.execute(f"ALTER DATABASE {name} {change}")


def test_a_warm_connection_goes_on_after_another_has_added_a_column(db, database_url):
    with db.autocommit() as tx, psycopg.connect(database_url, autocommit=True) as migration:
        migration.execute("CREATE TABLE notes AS SELECT 1 AS a")
        for _ in range(10):
            tx.row("SELECT * FROM notes")
        migration.execute("ALTER TABLE notes ADD b int")
        assert tx.row("SELECT * FROM notes") == {"a": 1, "b": None}


def test_a_column_whose_type_has_changed_costs_one_outage(db, database_url):
    def read():
        with db.autocommit() as tx:
            return tx.value("SELECT a FROM notes")

    with psycopg.connect(database_url, autocommit=True) as migration:
        migration.execute("CREATE TABLE notes AS SELECT 1 AS a")
        assert {read() for _ in range(20)} == {1}
        migration.execute("ALTER TABLE notes ALTER a TYPE text")
    with pytest.raises(Unavailable):
        read()
    assert read() == "1"


def test_a_writer_that_became_the_reader_is_an_outage_and_its_connections_are_dropped(db):
    with db.autocommit() as one, db.autocommit() as other:
        for tx in (one, other):
            tx.run("SET default_transaction_read_only = on")
    with pytest.raises(Unavailable) as raised, db.transaction() as tx:
        tx.run("DELETE FROM outbox")
    assert is_outage(raised.value)
    with db.transaction() as one, db.transaction() as other:
        assert one.run("DELETE FROM outbox") == other.run("DELETE FROM outbox") == 0


def test_no_connection_is_made_to_a_reader(database_url, alter_database):
    alter_database("SET default_transaction_read_only = on")
    with closing(Database(database_url, wait_seconds=0.5)) as db, pytest.raises(Unavailable):
        backend_of(db)


def test_a_caller_who_still_waits_is_served_after_the_pool_gave_up(
    database_url, alter_database, monkeypatch, caplog
):
    def reopen():
        eventually(lambda: "reconnection attempt" in caplog.text)
        alter_database("ALLOW_CONNECTIONS true")

    monkeypatch.setattr(database, "RECONNECT_SECONDS", 0.1)
    alter_database("ALLOW_CONNECTIONS false")
    operator = threading.Thread(target=reopen)
    operator.start()
    with closing(Database(database_url, wait_seconds=20)) as db:
        assert backend_of(db)
    operator.join()
