"""Keeps a corpus in step with Postgres, whichever process wrote."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import islice
from typing import cast
from uuid import UUID

from psycopg.rows import TupleRow, tuple_row

from whyledger.db.database import Database, Params, Tx
from whyledger.search.corpus import Corpus, Rows
from whyledger.search.items import Scope
from whyledger.search.store import REMOVALS_KEPT

# Enough for numpy to pay, and few enough for their vectors to stay in the processor's cache.
_BATCH_ROWS = 1_000
# The indexes hold domain knowledge under this id, so that one scan finds it with the projects'.
_DOMAIN = UUID(int=0)
_IN_PROJECTS = f"coalesce(project_id, '{_DOMAIN}') = ANY(%(projects)s)"
_IN_SCOPE = f"{_IN_PROJECTS} AND (kind = 'view') = %(views)s"
# The upper bound passes over the transaction ids that a restored dump brings from another cluster.
_UNSEEN = """written_in >= pg_snapshot_xmin(%(seen)s::pg_snapshot)
    AND written_in < pg_snapshot_xmax(pg_current_snapshot())
    AND NOT pg_visible_in_snapshot(written_in, %(seen)s::pg_snapshot)"""
_NEWS = f"""
    SELECT pg_current_snapshot()::text AS snapshot, now() AS at,
           pg_snapshot_xmax(pg_current_snapshot())
               < pg_snapshot_xmax(%(seen)s::pg_snapshot) AS rewound,
           (SELECT stats_reset FROM pg_stat_bgwriter) AS recovered_at,
           (SELECT count(*) FROM search_items WHERE {_IN_SCOPE} AND {_UNSEEN}) AS written,
           ARRAY(SELECT unnest(row_nums) FROM search_removals
                 WHERE {_IN_PROJECTS} AND {_UNSEEN}) AS removed"""
_ROWS = f"""
    SELECT row_num, uuid_send(item_id), kind, text, date_part('epoch', at), speaker, conversation,
           position, coalesce(project_id::text, ''),
           date_part('epoch', coalesce(lower(valid), '-infinity')),
           date_part('epoch', CASE WHEN isempty(valid) THEN '-infinity'
                                   ELSE coalesce(upper(valid), 'infinity') END),
           CASE WHEN NOT valid @> range_merge(valid) THEN ARRAY(
               SELECT ARRAY[date_part('epoch', lower(gap)), date_part('epoch', upper(gap))]
               FROM unnest(multirange(range_merge(valid)) - valid) gap) END,
           replaced_by, CASE WHEN embedder = %(embedder)s THEN halfvec_send(embedding) END,
           private_to
    FROM search_items WHERE {_IN_SCOPE}"""


class Replica:
    """The items of some projects, whoever's they are. One serves all of their members."""

    def __init__(self, scope: Scope, embedder: str | None) -> None:
        projects = [_DOMAIN, *scope.project_ids]
        self._params = {"projects": projects, "views": scope.views, "embedder": embedder}
        self._corpus = Corpus()
        self._seen: str | None = None
        self._recovered_at: datetime | None = None
        self._seen_at: datetime | None = None
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return self._corpus.size

    @contextmanager
    def corpus(self, reader: str | None) -> Iterator[Corpus]:
        """Ranking sees what is shared, and what is private to this reader."""
        with self._lock:
            self._corpus.reader = reader
            yield self._corpus

    def catch_up(self, db: Database) -> None:
        """Take in everything that has been committed so far."""
        with self._lock, db.autocommit() as tx:
            self._catch_up(tx)

    def _catch_up(self, tx: Tx) -> None:
        params = self._params | {"seen": self._seen}
        (news,) = tx.rows(_NEWS, params)
        # After a crash, which resets its statistics, Postgres may use a transaction's id again.
        crashed = news["recovered_at"] != self._recovered_at
        # Removals that it has not seen may have expired.
        idle = self._seen_at and news["at"] - self._seen_at > REMOVALS_KEPT / 2
        afresh = self._seen is None or news["rewound"] or crashed or idle or self._corpus.wasteful
        self._seen = None  # so that a failure half-way leads to a rebuild
        self._recovered_at, self._seen_at = news["recovered_at"], news["at"]
        if afresh:
            self._corpus = _load(Corpus(), tx, _ROWS, params)
        else:
            if news["removed"]:
                self._corpus.update((), news["removed"])
            if news["written"]:
                _load(self._corpus, tx, f"{_ROWS} AND {_UNSEEN}", params)
        # The rows are at least as new as this snapshot; any that are newer will be read again.
        self._seen = news["snapshot"]


def _load(corpus: Corpus, tx: Tx, sql: str, params: Params) -> Corpus:
    """Streamed, or the driver would hold every text and vector at once."""
    with tx.connection.cursor(binary=True, row_factory=tuple_row) as cursor:
        stream = cursor.stream(sql, params, size=_BATCH_ROWS)
        # It holds the connection's lock until it is closed.
        with closing(cast(Generator[TupleRow, None, None], stream)) as rows:
            corpus.update(Rows.of([first, *islice(rows, _BATCH_ROWS - 1)]) for first in rows)
    return corpus
