import pytest

from tests.support.embedders import WordEmbedder
from whyledger.errors import Unavailable
from whyledger.search import store
from whyledger.search.index import SearchIndex


def test_each_item_is_embedded_once_newest_first(pm, other):
    other.add("not mine")
    for text in ("one", "two", "three"):
        pm.add(text)
    assert (pm.index.pending(pm.user), pm.keywords.pending(pm.user)) == (3, 0)
    assert [pm.index.embed_pending(pm.user, limit=2) for _ in range(3)] == [2, 1, 0]
    assert pm.embedder.embedded == ["three", "two", "one"]


def test_keywords_answer_while_the_embedder_is_down_and_the_result_says_so(pm):
    item = pm.add("rent a car")
    pm.embedder.down = True
    with pytest.raises(Unavailable):
        pm.index.embed_pending(pm.user)
    found = pm.index.search(pm.scope(), "car")
    assert ([hit.item_id for hit in found.hits], found.missing) == ([item], ("embedder",))
    assert pm.keywords.search(pm.scope(), "car").missing == ()
    assert pm.index.pending(pm.user) == 1


def test_another_embedder_ignores_the_old_vectors_and_makes_its_own(pm):
    item = pm.add("rent a car")
    pm.embed()
    index = SearchIndex(pm.db, WordEmbedder("other", 100, {"automobile": "car"}))
    assert index.search(pm.scope(), "automobile").hits == []
    assert index.embed_pending(pm.user) == 1
    assert index.search(pm.scope(), "automobile").hits[0].item_id == item
    assert pm.ids("automobile") == []


def test_a_text_changed_or_removed_while_it_is_embedded_gets_no_stale_vector(pm):
    amended, removed = pm.add("rent a car"), pm.add("sell the car")

    class Overtaken(WordEmbedder):
        def embed(self, texts):
            pm.add("hire a van", item_id=amended)
            pm.write(store.remove, [removed])
            return super().embed(texts)

    SearchIndex(pm.db, Overtaken()).embed_pending(pm.user)
    assert pm.index.pending(pm.user) == 1
    assert pm.ids("automobile") == []


def test_embedding_does_not_wait_for_a_writer(pm):
    held, _ = pm.add("held"), pm.add("free")
    with pm.db.transaction() as tx:
        store.close(tx, [held], pm.day(1))
        pm.index.embed_pending(pm.user)
    assert pm.index.pending(pm.user) == 1
