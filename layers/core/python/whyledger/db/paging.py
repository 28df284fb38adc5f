"""Keyset paging: a page costs the same however many rows come before it."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import AwareDatetime, TypeAdapter

from whyledger.db.database import Model, Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid

Item = TypeVar("Item")
_Position = TypeAdapter(tuple[AwareDatetime, UUID], config={"defer_build": True})


class Page(DeferredModel, Generic[Item]):
    items: list[Item]
    next: str | None = None


@dataclass(frozen=True)
class Window:
    cursor: str | None = None
    limit: int = 100


def page(
    tx: Tx,
    model: type[Model],
    sql: str,
    params: Mapping[str, Any],
    window: Window,
    *,
    by: tuple[str, str],
    newest_first: bool = True,
) -> Page[Model]:
    """One page of the query `sql`, ordered `by` a time column and a uuid column."""
    time, key = by
    beyond, direction = ("<", "DESC") if newest_first else (">", "ASC")
    where, bounds = "", {}
    if window.cursor:
        where = f"WHERE ({time}, {key}) {beyond} (%(page_time)s, %(page_key)s)"
        bounds = dict(zip(("page_time", "page_key"), _position(window.cursor), strict=True))
    rows = tx.rows(
        f"""SELECT * FROM ({sql}) listed {where}
            ORDER BY {time} {direction}, {key} {direction} LIMIT %(page_size)s""",
        {**params, **bounds, "page_size": window.limit + 1},
    )
    shown = rows[: window.limit]
    cursor = None
    if len(rows) > len(shown):
        cursor = urlsafe_b64encode(_Position.dump_json((shown[-1][time], shown[-1][key]))).decode()
    return Page(items=[model.model_validate(row) for row in shown], next=cursor)


def page_of(items: Iterable[Item], window: Window) -> Page[Item]:
    """One page of a list that code puts together, as far as is needed. Its cursor is a count."""
    cursor = window.cursor or "0"
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise _foreign_cursor()
    start, end = int(cursor), int(cursor) + window.limit
    found = list(islice(items, start, end + 1))
    return Page(items=found[: window.limit], next=str(end) if len(found) > window.limit else None)


def _position(cursor: str) -> tuple[object, object]:
    try:
        return _Position.validate_json(urlsafe_b64decode(cursor))
    except ValueError:
        raise _foreign_cursor() from None


def _foreign_cursor() -> Invalid:
    return Invalid(
        "That cursor did not come from this list; pass back its `next` unchanged.",
        code="invalid_cursor",
    )
