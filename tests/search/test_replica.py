"""What a process holds in memory never differs from what Postgres has committed."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock
from uuid import uuid4

import pytest

from whyledger.search import store
from whyledger.search.index import SearchIndex
from whyledger.search.items import Scope


def test_a_write_that_commits_out_of_order_is_not_missed(pm):
    slow = pm.item("budget slow")
    with pm.db.transaction() as tx:
        store.add(tx, [slow])
        quick = pm.add("budget quick")
        assert pm.ids("budget") == [quick]
    assert set(pm.ids("budget")) == {quick, slow.item_id}


def test_a_removal_counts_when_it_commits_and_not_if_it_rolls_back(pm):
    turn, answer = pm.say("Any zeppelins?", "None.")
    with pm.db.transaction() as tx, tx.connection.transaction(force_rollback=True):
        store.remove(tx, [turn])
    with pm.db.transaction() as tx:
        store.remove(tx, [turn])
        pm.add("a later transaction")
        assert set(pm.ids("zeppelin")) == {turn, answer}
    assert pm.ids("zeppelin") == []


def test_old_removals_expire_and_a_process_that_was_idle_so_long_loads_afresh(alone, monkeypatch):
    turn, _ = alone.say("Any zeppelins?", "None.")
    assert len(alone.ids("zeppelin")) == 2
    with alone.db.autocommit() as tx:
        store.remove(tx, [turn])
        store.expire_removals(tx)
        assert tx.value("SELECT count(*) FROM search_removals") == 1
        for module in ("store", "replica"):
            monkeypatch.setattr(f"whyledger.search.{module}.REMOVALS_KEPT", timedelta(0))
        store.expire_removals(tx)
        assert tx.value("SELECT count(*) FROM search_removals") == 0
    assert alone.ids("zeppelin") == []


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


def test_a_replica_kept_up_to_date_ranks_as_one_built_afresh(pm, monkeypatch):
    monkeypatch.setattr("whyledger.search.replica._BATCH_ROWS", 16)
    rng = random.Random(1)
    vocabulary = [f"w{n}" for n in range(12)]
    items = []
    for step in range(1, 80):
        text = " ".join(rng.choices(vocabulary, k=4)) + rng.choice(".?")
        at = pm.day(step / 1000)
        match rng.choice(["say"] * 3 + ["amend", "remove", "close", "embed"]) if items else "say":
            case "say":
                place = {"conversation": rng.choice("ab"), "position": rng.randrange(10**9)}
                items.append(pm.add(text, "turn", at=at, **place))
            case "amend":
                pm.add(text, item_id=rng.choice(items), at=at)
            case "remove":
                pm.write(store.remove, [items.pop(rng.randrange(len(items)))])
            case "close":
                pm.write(store.close, [rng.choice(items)], at, rng.choice(items))
            case "embed":
                pm.embed()
        fresh = SearchIndex(pm.db, pm.embedder).search(pm.scope(), text, top_k=50).hits
        assert {hit.item_id: hit.score for hit in pm.hits(text, top_k=50)} == pytest.approx(
            {hit.item_id: hit.score for hit in fresh}, rel=1e-4
        )


def test_a_load_that_fails_half_way_frees_its_connection_and_is_done_again(pm, monkeypatch):
    pm.say("One zeppelin.", "Two zeppelins.")
    with monkeypatch.context() as broken:
        broken.setattr("whyledger.search.replica._BATCH_ROWS", 1)
        broken.setattr("whyledger.search.postings.Postings.add", Mock(side_effect=MemoryError))
        with pytest.raises(MemoryError):
            pm.ids("zeppelin")
    assert len(pm.ids("zeppelin")) == 2


def test_concurrent_writers_each_find_their_own_write_and_store_a_shared_one_once(pm):
    shared = [pm.item(f"common {n}") for n in range(20)]

    def work(number):
        mine = pm.item(f"only{number}")
        pm.write(store.add, [mine, *random.Random(number).sample(shared, len(shared))])
        pm.index.embed_pending(pm.user)
        return pm.ids(mine.text)[0] == mine.item_id

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(18)))
    assert len(pm.keywords.search(pm.scope(), "common", top_k=50).hits) == 20


def test_memory_is_bounded_and_what_was_dropped_is_rebuilt(pm):
    index = SearchIndex(pm.db, None, cached_items=250)
    items = [pm.item(f"note {n}") for n in range(300)]
    pm.write(store.add, items)
    assert len(index.search(pm.scope(), "note").hits) == 10
    for _ in range(5):
        index.search(Scope(pm.user, (uuid4(),)), "note")
    assert len(index._replicas) == 2
    assert len(index.search(pm.scope(), "note").hits) == 10
    pm.write(store.remove, [item.item_id for item in items[1:]])
    for _ in range(2):
        assert len(index.search(pm.scope(), "note").hits) == 1
    assert index._replicas[Scope(None, (pm.project_id,))].size == 2


def test_members_share_one_replica_and_what_is_private_to_one_sways_nothing_for_another(pm):
    def found(user_id):
        hits = pm.index.search(Scope(user_id, (pm.project_id,)), "zeppelin or car?").hits
        return [(hit.text, hit.score, hit.relevance) for hit in hits]

    pm.say("Is it a zeppelin?", "No, a car.", private_to=None)
    pm.say("My zeppelin", conversation="chat", private_to="ana")
    pm.embed()
    before = found("ana"), found(None)
    pm.say("Zeppelin?", "A secret zeppelin", "An automobile", conversation="chat")
    pm.say("A secret aside on the car")
    pm.embed()
    assert [len(found(each)) for each in (pm.user, "ana", "bo")] == [6, 3, 2]
    assert (found("ana"), found(None)) == before
    assert len(pm.index._replicas) == 1


def test_rows_restored_from_a_cluster_with_later_transaction_ids_are_found(pm):
    with pm.db.transaction() as tx:
        tx.run(
            """INSERT INTO search_items (item_id, project_id, kind, text, at, valid, written_in)
               VALUES (%s, %s, 'fact', 'restored', now(), '{[2000-01-01,)}', '999999999')""",
            (uuid4(), pm.project_id),
        )
    assert pm.texts("restored") == ["restored"]


def test_after_a_crash_a_row_under_a_transaction_id_that_was_seen_is_found(pm):
    with pm.db.autocommit() as tx:
        used = tx.value("SELECT pg_current_xact_id()::text")
    assert pm.texts("reused") == []
    with pm.db.transaction() as tx:
        tx.run(
            """INSERT INTO search_items (item_id, project_id, kind, text, at, valid, written_in)
               VALUES (%s, %s, 'fact', 'reused', now(), '{[2000-01-01,)}', %s::xid8)""",
            (uuid4(), pm.project_id, used),
        )
        tx.run("SELECT pg_stat_reset_shared('bgwriter')")  # as crash recovery does
    assert pm.texts("reused") == ["reused"]


def test_importing_the_index_loads_nothing_heavy():
    code = "import sys, whyledger.search.index; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "fastembed", "boto3"} & set(loaded)
