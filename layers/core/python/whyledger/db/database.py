"""The connection pool and transactions."""

import selectors
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import psycopg
from psycopg.rows import DictRow, dict_row
from psycopg.types.json import Jsonb
from psycopg_pool import ConnectionPool, PoolTimeout
from pydantic import BaseModel
from pydantic_core import to_json
from tenacity import Retrying, retry_if_exception_type, stop_after_delay

from whyledger.errors import Unavailable

Model = TypeVar("Model", bound=BaseModel)
Params = Mapping[str, Any] | Sequence[Any] | None

WITHOUT_FLUSH = "set_config('synchronous_commit', 'off', true)"
"""In a RETURNING list, lets a transaction that is safe to lose commit before it is on the disk."""

TRUSTED_SECONDS = 1.0
"""How long after its last use a connection is handed out again without a ping."""

RECONNECT_SECONDS = 4.0
"""The pool's pauses double, so a longer time would outlast the outage that caused them."""

_CONNECTING = {
    "autocommit": True,
    "row_factory": dict_row,
    # After a failover, the writer's name may lead to the reader for a while.
    "target_session_attrs": "read-write",
}


class Connection(psycopg.Connection[DictRow]):
    used_at = 0.0

    def surely_alive(self) -> bool:
        """A server that has ended the connection has written to it; a network may say nothing."""
        if self.closed or time.time() - self.used_at > TRUSTED_SECONDS:
            return False
        with selectors.PollSelector() as selector:
            selector.register(self.fileno(), selectors.EVENT_READ)
            return not selector.select(0)


def _is_outdated(error: psycopg.Error) -> bool:
    """A failover has made the server the reader, or a migration has changed a prepared result."""
    is_reader = isinstance(error, psycopg.errors.ReadOnlySqlTransaction)
    return is_reader or error.diag.source_function == "RevalidateCachedQuery"


def jsonb(value: object) -> Jsonb:
    """A JSON parameter from anything that pydantic can serialise."""
    return Jsonb(value, dumps=to_json)


class Tx:
    """Queries on one borrowed connection."""

    def __init__(self, db: "Database", connection: Connection) -> None:
        self.db = db
        self.connection = connection
        self.committed: list[Callable[[], object]] = []

    def run(self, sql: str, params: Params = None) -> int:
        """Execute a statement and return how many rows it touched."""
        return self._execute(sql, params).rowcount

    def rows(self, sql: str, params: Params = None) -> list[DictRow]:
        return self._execute(sql, params).fetchall()

    def row(self, sql: str, params: Params = None) -> DictRow | None:
        return self._execute(sql, params).fetchone()

    def value(self, sql: str, params: Params = None) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, params)
        return next(iter(row.values())) if row else None

    def values(self, sql: str, params: Params = None) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(sql, params)]

    def all(self, model: type[Model], sql: str, params: Params = None) -> list[Model]:
        return [model.model_validate(row) for row in self.rows(sql, params)]

    def first(self, model: type[Model], sql: str, params: Params = None) -> Model | None:
        row = self.row(sql, params)
        return model.model_validate(row) if row else None

    def one(self, model: type[Model], sql: str, params: Params = None) -> Model:
        """The row of a statement that always gives one."""
        return model.model_validate(self.row(sql, params))

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Run `callback` once the work is durable and the connection is back in the pool."""
        self.committed.append(callback)

    def _execute(self, sql: str, params: Params) -> psycopg.Cursor[DictRow]:
        # A prepared `SELECT *` fails once another process has added a column to its table.
        return self.connection.execute(sql, params, prepare=False if "*" in sql else None)


class Database:
    """A pool, and the handlers that deliver the outbox rows committed through it."""

    def __init__(
        self,
        url: str,
        *,
        size: int = 20,
        wait_seconds: float = 10,
        password: Callable[[], str] | None = None,
    ) -> None:
        """`password` is asked for each new connection, because an IAM token is short-lived."""
        self.handlers: dict[str, Callable[[Any], None]] = {}

        def options() -> dict[str, Any]:
            return _CONNECTING | ({"password": password()} if password else {})

        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            connection_class=Connection,
            kwargs=options,
            min_size=0,
            max_size=size,
            timeout=min(wait_seconds, 1),
            reconnect_timeout=RECONNECT_SECONDS,
            check=self._check,
            open=True,
        )
        # A pool that has given up connecting tries again only when it is asked again.
        self._waiting = Retrying(
            retry=retry_if_exception_type(PoolTimeout),
            stop=stop_after_delay(wait_seconds),
            reraise=True,
        )

    @contextmanager
    def transaction(self) -> Iterator[Tx]:
        with self.autocommit() as tx, tx.connection.transaction():
            yield tx

    @contextmanager
    def autocommit(self) -> Iterator[Tx]:
        """For reads and single statements, which need no BEGIN and COMMIT of their own."""
        try:
            with self._connection() as connection:
                tx = Tx(self, connection)
                yield tx
                connection.used_at = time.time()  # the wall clock runs on while a Lambda is frozen
        except psycopg.OperationalError as error:
            raise Unavailable(
                "The database is not answering; it may be waking up. Try again in a moment.",
                code="database_unavailable",
            ) from error
        for callback in tx.committed:
            callback()

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with ExitStack() as lent:
                yield self._waiting(lambda: lent.enter_context(self._pool.connection()))
        except psycopg.Error as error:
            if not _is_outdated(error):
                raise
            self._pool.drain()
            raise psycopg.OperationalError("The connections had to be replaced.") from error

    def _check(self, connection: Connection) -> None:
        try:
            if not connection.surely_alive():
                connection.execute("")
        except psycopg.OperationalError:
            # A restart kills them all; finding that out one back-off at a time takes minutes.
            self._pool.check()
            raise
