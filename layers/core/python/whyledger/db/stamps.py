"""Keeps what a query gave, so that the next reading fetches and parses only what has changed."""

from collections.abc import Callable, Hashable, Mapping
from threading import Lock
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from whyledger.db.database import Tx

Item = TypeVar("Item")


def stamp(row: str, key: str) -> str:
    """SQL for a number that differs once this table's row does.

    Any write moves a row and names its transaction, so this also tells a change that is later
    rolled back from the next one. A counter would not. `key` is its uuid column: VACUUM FULL can
    give a row the place of another that the same transaction wrote.
    """
    return f"uuid_hash_extended({row}.{key}, hashtidextended({row}.ctid, {row}.xmin::text::bigint))"


def unless_known(json: str) -> str:
    """SQL for the column `read`, beside a column `stamp`."""
    return f"CASE WHEN stamp <> ALL(%(known)s::bigint[]) THEN ({json})::text END AS read"


class Stamped(Generic[Item]):
    """The latest reading under each key. An item is one object for as long as its stamp holds."""

    def __init__(self, parse: Callable[[str], Item], most_keys: int = 64) -> None:
        self._parse = parse
        self._latest: LRUCache[Hashable, dict[int, Item]] = LRUCache(most_keys)
        self._lock = Lock()

    def read(self, tx: Tx, key: Hashable, sql: str, params: Mapping[str, Any]) -> list[Item]:
        """One statement gives the stamps and the changes, so the items are of one moment."""
        with self._lock:
            known = self._latest.get(key, {})
        rows = tx.rows(sql, {**params, "known": f"{{{','.join(map(str, known))}}}"})
        found = {
            x["stamp"]: known[x["stamp"]] if x["read"] is None else self._parse(x["read"])
            for x in rows
        }
        with self._lock:
            self._latest[key] = found
        return list(found.values())
