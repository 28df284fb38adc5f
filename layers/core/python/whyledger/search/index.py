"""Searching the index, and embedding what has been added to it."""

import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from cachetools import LRUCache

from whyledger.db.database import Database
from whyledger.errors import Unavailable
from whyledger.models.embedders import Embedder, Vector
from whyledger.search import questions, store, views
from whyledger.search.items import Found, Hit, Kind, Scope

# These bring in numpy, which a process that never searches should not wait for.
if TYPE_CHECKING:
    from whyledger.search.ranking import Filters, Ranked
    from whyledger.search.replica import Replica

_NO_EMBEDDER = ("embedder",)
# How many of the newest views a question waits to have embedded. Others are found by their words.
_FRESH_VIEWS = 128


class SearchIndex:
    """One serves a process and all its threads. Call it outside any transaction."""

    def __init__(
        self,
        db: Database,
        embedder: Embedder | None,
        *,
        cached_items: int = 250_000,
        shortlist: int = 1_000,
    ) -> None:
        """`shortlist` is how many vectors a search measures exactly, of however many there are."""
        self._db = db
        self._embedder = embedder
        self._shortlist = shortlist
        # An empty replica costs something too, and an oversize one is kept, alone.
        self._replicas: LRUCache[Scope, Replica] = LRUCache(
            cached_items, getsizeof=lambda replica: min(replica.size + 100, cached_items)
        )
        self._lock = threading.Lock()
        self._frames: list[Vector] = []
        self._last_question: tuple[str, Vector | None] = ("", None)

    @property
    def has_embedder(self) -> bool:
        return self._embedder is not None

    def search(
        self,
        scope: Scope,
        query: str,
        *,
        conversation: str | None = None,
        kinds: Collection[Kind] | None = None,
        top_k: int = 10,
        as_of: datetime | None = None,
        exclude: Collection[UUID] = (),
        run_chars: int = 0,
    ) -> Found:
        """The best matches by words and meaning, or by words alone if the embedder is away.

        With `run_chars`, the same search also gives what `runs` would.
        """
        from whyledger.search import ranking, runs

        if top_k < 1 or not query.strip():
            return Found([])
        filters = ranking.Filters(conversation, kinds, as_of, exclude)
        replica = self._replica(scope)
        vector, missing = self._topic_vector(replica, scope, query, filters)
        with replica.corpus(scope.user_id) as corpus:
            ranked = ranking.rank(corpus, query, vector, filters, top_k, self._shortlist)
            around = []
            if run_chars:
                turns = runs.scope_of(corpus, None)
                around = runs.rank(corpus, turns, query, vector, run_chars, self._shortlist)
        return Found(self._hits(scope, ranked), missing, around)

    def runs(
        self,
        scope: Scope,
        query: str,
        budget: int,
        *,
        conversations: Collection[str] | None = None,
    ) -> Found:
        """The runs of shared turns that bear on the query most, in `budget` characters."""
        from whyledger.search import ranking, runs

        replica = self._replica(scope)
        with replica.corpus(scope.user_id) as corpus:
            if not (query.strip() and runs.scope_of(corpus, conversations).any()):
                return Found([])
        vector, missing = self._topic_vector(replica, scope, query, ranking.Filters())
        with replica.corpus(scope.user_id) as corpus:
            turns = runs.scope_of(corpus, conversations)
            found = runs.rank(corpus, turns, query, vector, budget, self._shortlist)
        return Found([], missing, found)

    def nearest(
        self,
        scope: Scope,
        query: str,
        *,
        conversation: str,
        top_k: int = 10,
    ) -> Found:
        """A conversation's embedded turns that are nearest in meaning, and nothing cleverer."""
        from whyledger.search import ranking

        vector = self._vector(query)
        if vector is None:
            return Found([], _NO_EMBEDDER)
        filters = ranking.Filters(conversation, kinds=["turn"])
        with self._replica(scope).corpus(scope.user_id) as corpus:
            ranked = ranking.nearest(corpus, vector, filters, top_k, self._shortlist)
        return Found(self._hits(scope, ranked))

    def decisions(self, scope: Scope, question: str) -> views.Matches:
        """The decisions that a question may be about, from a scope of their views."""
        from whyledger.search import view_ranking

        replica = self._replica(scope)
        with replica.corpus(scope.user_id) as corpus:
            if not corpus.alive.any():
                return views.Matches([], 0)
            waiting = view_ranking.unembedded(corpus)[-_FRESH_VIEWS:]
            fresh = [corpus.id_of(slot) for slot in waiting.tolist()]
        asked, vector = self._last_question  # one that has no answer here is put to other projects
        if asked != question or vector is None:
            vector = self._vector(question)
            self._last_question = question, vector
        if vector and fresh:
            with self._db.autocommit() as tx:
                texts = views.texts(tx, fresh)
            with suppress(Unavailable):
                self._embed(texts, wait=False)
            replica.catch_up(self._db)
        frames = self._frame_vectors() if vector else []
        with replica.corpus(scope.user_id) as corpus:
            return view_ranking.rank(corpus, question, vector if frames else None, frames)

    def pending(self, user_id: str | None = None) -> int:
        """How many of a user's items, or of everyone's, this embedder has yet to embed."""
        if self._embedder is None:
            return 0
        with self._db.autocommit() as tx:
            return store.count_unembedded(tx, self._embedder.name, user_id)

    def embed_pending(
        self,
        user_id: str | None = None,
        *,
        limit: int = 256,
        wait: bool = True,
        conversation: str | None = None,
    ) -> int:
        """Embed one batch and return its size. Without `wait`, a slow download is `Unavailable`."""
        if self._embedder is None:
            return 0
        with self._db.autocommit() as tx:
            texts = store.unembedded(tx, self._embedder.name, user_id, limit, conversation)
        self._embed(texts, wait=wait)
        return len(texts)

    def _embed(self, texts: Mapping[UUID, str], *, wait: bool) -> None:
        if texts and self._embedder:
            self._embedder.prepare(wait=wait)
            vectors = self._embedder.embed(list(texts.values()))
            with self._db.autocommit() as tx:
                store.save_embeddings(tx, self._embedder.name, texts, vectors)

    def _topic_vector(
        self, replica: "Replica", scope: Scope, query: str, filters: "Filters"
    ) -> tuple[Vector | None, tuple[str, ...]]:
        """The vector, if there is one, and what an answer without it must say it lacks."""
        from whyledger.search import ranking

        if self._embedder is None:
            return None, ()
        with replica.corpus(scope.user_id) as corpus:
            topic = ranking.topic_of(corpus, query, filters)
        vector = self._vector(topic)
        return vector, _NO_EMBEDDER if vector is None else ()

    def _frame_vectors(self) -> list[Vector]:
        if self._embedder and not self._frames:
            with suppress(Unavailable):
                self._frames = self._embedder.embed(questions.FRAMES)
        return self._frames

    def _vector(self, text: str) -> Vector | None:
        try:
            return self._embedder.embed_query(text) if self._embedder else None
        except Unavailable:
            return None

    def _replica(self, scope: Scope) -> "Replica":
        from whyledger.search.replica import Replica

        scope = replace(scope, user_id=None)
        with self._lock:
            if scope not in self._replicas:
                self._replicas[scope] = Replica(
                    scope, self._embedder.name if self._embedder else None
                )
            replica = self._replicas[scope]
        replica.catch_up(self._db)
        with self._lock:
            self._replicas[scope] = replica  # weighs it again, now that it may have grown
        return replica

    def _hits(self, scope: Scope, ranked: list["Ranked"]) -> list[Hit]:
        """Text comes from Postgres every time, so only what is there, and theirs, is shown."""
        if not ranked:
            return []
        with self._db.autocommit() as tx:
            rows = store.shown(tx, scope, [each.item_id for each in ranked])
        return [Hit(**rows[each.item_id] | vars(each)) for each in ranked if each.item_id in rows]
