"""What a process holds in memory never differs from what Postgres has committed."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from whyledger.search import store
from whyledger.search.index import SearchIndex


def test_a_write_that_commits_out_of_order_is_not_missed(shelf):
    slow = shelf.item("budget slow")
    with shelf.db.transaction() as tx:
        store.add(tx, [slow])
        quick = shelf.add("budget quick")
        assert shelf.ids("budget") == [quick]
    assert set(shelf.ids("budget")) == {quick, slow.item_id}


def test_a_removal_counts_when_it_commits_and_not_if_it_rolls_back(shelf):
    turn, answer = shelf.say("Any zeppelins?", "None.")
    with shelf.db.transaction() as tx, tx.connection.transaction(force_rollback=True):
        store.remove(tx, [turn])
    with shelf.db.transaction() as tx:
        store.remove(tx, [turn])
        shelf.add("a later transaction")
        assert set(shelf.ids("zeppelin")) == {turn, answer}
    assert shelf.ids("zeppelin") == []


def test_an_erased_session_leaves_no_trace_in_a_search_or_a_table(alone):
    project = alone.project()
    with alone.db.transaction() as tx:
        session = tx.value(
            "INSERT INTO sessions (user_id, project_id, title) VALUES (%s, %s, 'S') "
            "RETURNING session_id",
            (alone.user, project),
        )
    alone.say("Before.")
    alone.say("Zeppelin?", "Zeppelin?", session_id=session, speaker="Zeppelin pilot")
    alone.say("After.")
    assert len(alone.ids("zeppelin")) == 4
    with alone.db.autocommit() as tx:
        tx.run("ANALYZE search_items")
        tx.run("DELETE FROM sessions")
        tables = tx.values("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        dump = [tx.values(f"SELECT t::text FROM {table} t") for table in [*tables, "pg_stats"]]
    assert "After." in str(dump)
    assert "zeppelin" not in str(dump).lower()
    assert alone.ids("zeppelin") == []


def test_a_replica_kept_up_to_date_ranks_as_one_built_afresh(shelf):
    rng = random.Random(1)
    vocabulary = [f"w{n}" for n in range(12)]
    items = []
    for step in range(1, 80):
        text = " ".join(rng.choices(vocabulary, k=4)) + rng.choice(".?")
        at = shelf.day(step / 1000)
        match rng.choice(["say"] * 3 + ["amend", "remove", "close", "embed"]) if items else "say":
            case "say":
                place = {"conversation": rng.choice("ab"), "position": rng.randrange(10**9)}
                items.append(shelf.add(text, "turn", at=at, **place))
            case "amend":
                shelf.add(text, item_id=rng.choice(items), at=at)
            case "remove":
                shelf.write(store.remove, [items.pop(rng.randrange(len(items)))])
            case "close":
                shelf.write(store.close, [rng.choice(items)], at, rng.choice(items))
            case "embed":
                shelf.embed()
        fresh = SearchIndex(shelf.db, shelf.embedder).search(shelf.user, text, top_k=50).hits
        assert {hit.item_id: hit.score for hit in shelf.hits(text, top_k=50)} == pytest.approx(
            {hit.item_id: hit.score for hit in fresh}, rel=1e-4
        )


def test_concurrent_writers_each_find_their_own_write_and_store_a_shared_one_once(shelf):
    shared = [shelf.item(f"common {n}") for n in range(20)]

    def work(number):
        mine = shelf.item(f"only{number}")
        shelf.write(store.add, [mine, *random.Random(number).sample(shared, len(shared))])
        shelf.index.embed_pending(shelf.user)
        return shelf.ids(mine.text)[0] == mine.item_id

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(18)))
    assert len(shelf.keywords.search(shelf.user, "common", top_k=50).hits) == 20


def test_memory_is_bounded_and_what_was_dropped_is_rebuilt(shelf):
    index = SearchIndex(shelf.db, None, cached_items=250)
    items = [shelf.item(f"note {n}") for n in range(300)]
    shelf.write(store.add, items)
    assert len(index.search(shelf.user, "note").hits) == 10
    for _ in range(5):
        index.search(uuid4().hex, "note")
    assert len(index._replicas) == 2
    assert len(index.search(shelf.user, "note").hits) == 10
    shelf.write(store.remove, [item.item_id for item in items[1:]])
    for _ in range(2):
        assert len(index.search(shelf.user, "note").hits) == 1
    assert index._replicas[shelf.user, None].size == 2


def test_rows_restored_from_a_cluster_with_later_transaction_ids_are_found(shelf):
    with shelf.db.transaction() as tx:
        tx.run(
            """INSERT INTO search_items (item_id, user_id, kind, text, at, valid, written_in)
               VALUES (%s, %s, 'fact', 'restored', now(), '{[2000-01-01,)}', '999999999')""",
            (uuid4(), shelf.user),
        )
    assert shelf.texts("restored") == ["restored"]


def test_after_a_crash_a_row_under_a_transaction_id_that_was_seen_is_found(shelf):
    with shelf.db.autocommit() as tx:
        used = tx.value("SELECT pg_current_xact_id()::text")
    assert shelf.texts("reused") == []
    with shelf.db.transaction() as tx:
        tx.run(
            """INSERT INTO search_items (item_id, user_id, kind, text, at, valid, written_in)
               VALUES (%s, %s, 'fact', 'reused', now(), '{[2000-01-01,)}', %s::xid8)""",
            (uuid4(), shelf.user, used),
        )
        tx.run("SELECT pg_stat_reset_shared('bgwriter')")  # as crash recovery does
    assert shelf.texts("reused") == ["reused"]


def test_importing_the_index_loads_nothing_heavy():
    code = "import sys, whyledger.search.index; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "fastembed", "boto3"} & set(loaded)
