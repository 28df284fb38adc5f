import pytest

from tests.support.embedders import WordEmbedder
from whyledger.errors import Unavailable
from whyledger.search import store
from whyledger.search.index import SearchIndex


def test_each_item_is_embedded_once_newest_first(shelf, other):
    other.add("not mine")
    for text in ("one", "two", "three"):
        shelf.add(text)
    assert (shelf.index.pending(shelf.user), shelf.keywords.pending(shelf.user)) == (3, 0)
    assert [shelf.index.embed_pending(shelf.user, limit=2) for _ in range(3)] == [2, 1, 0]
    assert shelf.embedder.embedded == ["three", "two", "one"]


def test_keywords_answer_while_the_embedder_is_down_and_the_result_says_so(shelf):
    item = shelf.add("rent a car")
    shelf.embedder.down = True
    with pytest.raises(Unavailable):
        shelf.index.embed_pending(shelf.user)
    found = shelf.index.search(shelf.user, "car")
    assert ([hit.item_id for hit in found.hits], found.missing) == ([item], ("embedder",))
    assert shelf.keywords.search(shelf.user, "car").missing == ()
    assert shelf.index.pending(shelf.user) == 1


def test_another_embedder_ignores_the_old_vectors_and_makes_its_own(shelf):
    item = shelf.add("rent a car")
    shelf.embed()
    index = SearchIndex(shelf.db, WordEmbedder("other", 100, {"automobile": "car"}))
    assert index.search(shelf.user, "automobile").hits == []
    assert index.embed_pending(shelf.user) == 1
    assert index.search(shelf.user, "automobile").hits[0].item_id == item
    assert shelf.ids("automobile") == []


def test_a_text_changed_or_removed_while_it_is_embedded_gets_no_stale_vector(shelf):
    amended, removed = shelf.add("rent a car"), shelf.add("sell the car")

    class Overtaken(WordEmbedder):
        def embed(self, texts):
            shelf.add("hire a van", item_id=amended)
            shelf.write(store.remove, [removed])
            return super().embed(texts)

    SearchIndex(shelf.db, Overtaken()).embed_pending(shelf.user)
    assert shelf.index.pending(shelf.user) == 1
    assert shelf.ids("automobile") == []


def test_embedding_does_not_wait_for_a_writer(shelf):
    held, _ = shelf.add("held"), shelf.add("free")
    with shelf.db.transaction() as tx:
        store.close(tx, [held], shelf.day(1))
        shelf.index.embed_pending(shelf.user)
    assert shelf.index.pending(shelf.user) == 1
