"""What each of a project's decisions says: a light form, for comparing thousands at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, reduce
from itertools import chain
from operator import ior
from typing import Literal
from uuid import UUID

from pydantic import TypeAdapter

from whyledger import references
from whyledger.db.database import WITHOUT_FLUSH, Tx
from whyledger.db.stamps import Stamped, stamp, unless_known
from whyledger.ledger import scopes
from whyledger.projects.access import Access

UNCOMPARED = """(SELECT decision_id, project_id, number, summary, summary_version FROM decisions
    WHERE status = 'active' AND compared_version <> summary_version)"""
"""Those whose summary has yet to be compared by meaning, for other packages' queries to join."""

ENDED_AT = "CASE WHEN isempty(in_force) THEN decided_at ELSE upper(in_force) END"

_PART = 64


@dataclass(frozen=True, eq=False)
class Statement:
    """One object serves until its part changes, so caches can know it by its identity."""

    decision_id: UUID
    number: int
    status: str
    summary: str
    summary_version: int
    changed_in: int
    scope: str
    tags: list[str]
    rejected_options: list[str]
    kind: Literal["decision", "constraint"] = "decision"

    @property
    def ref(self) -> str:
        return references.ref("D", self.number)

    @property
    def statement(self) -> str:
        return scopes.label(self.scope) + self.summary


@dataclass(frozen=True, eq=False, kw_only=True)
class Recorded(Statement):
    reasoning: str | None
    superseded_by: UUID | None
    decided_at: datetime
    ended_at: datetime | None


KeysOf = Callable[[Recorded], Iterable[Hashable]]
_Lookup = dict[Hashable, list[Recorded]]


@dataclass(frozen=True, eq=False)
class Part:
    """Decisions with neighbouring numbers. What is worked out from them lasts as long as it."""

    statements: list[Recorded]
    _lookups: dict[KeysOf, _Lookup] = field(default_factory=dict)

    @cached_property
    def by_id(self) -> dict[UUID, Recorded]:
        return {each.decision_id: each for each in self.statements}

    @cached_property
    def by_number(self) -> dict[int, Recorded]:
        return {each.number: each for each in self.statements}

    def lookup(self, keys_of: KeysOf) -> _Lookup:
        if keys_of not in self._lookups:
            found: _Lookup = defaultdict(list)
            for each in self.statements:
                for key in keys_of(each):
                    found[key].append(each)
            self._lookups[keys_of] = found
        return self._lookups[keys_of]


class Index(_Lookup):
    """The statements that have each key, in order. A key is looked for when it is first wanted."""

    def __init__(self, lookups: Sequence[_Lookup]) -> None:
        self._lookups = lookups

    def __missing__(self, key: Hashable) -> list[Recorded]:
        self[key] = [each for lookup in self._lookups if key in lookup for each in lookup[key]]
        return self[key]


@dataclass(frozen=True)
class Statements:
    """A project's, in order. Two are equal while no decision has changed between them."""

    parts: tuple[Part, ...] = ()

    def __iter__(self) -> Iterator[Recorded]:
        return chain.from_iterable(each.statements for each in self.parts)

    @cached_property
    def by_id(self) -> dict[UUID, Recorded]:
        return reduce(ior, (each.by_id for each in self.parts), {})

    @cached_property
    def by_number(self) -> dict[int, Recorded]:
        return reduce(ior, (each.by_number for each in self.parts), {})

    def index(self, keys_of: KeysOf) -> Index:
        """`keys_of` is a module's function: each part keeps its answers."""
        return Index([each.lookup(keys_of) for each in self.parts])


_READ = TypeAdapter(list[Recorded], config={"defer_build": True})
_parts = Stamped(lambda json: Part(_READ.validate_json(json)))


def in_project(tx: Tx, access: Access) -> Statements:
    """Only a part that has changed is read again."""
    part = f"""SELECT json_agg(d ORDER BY number) FROM (
        SELECT decision_id, number, status, summary, summary_version, changed_in, scope, tags,
            rejected_options, kind, reasoning, superseded_by, decided_at, {ENDED_AT} AS ended_at
        FROM decisions WHERE project_id = %(project)s
          AND number BETWEEN part * {_PART} AND (part + 1) * {_PART} - 1) d"""
    sql = f"""SELECT stamp, {unless_known(part)} FROM (
                  SELECT number / {_PART} AS part,
                      bit_xor({stamp("decisions", "decision_id")}) AS stamp
                  FROM decisions WHERE project_id = %(project)s GROUP BY 1) parts
              ORDER BY part"""
    params = {"project": access.project_id}
    return Statements(tuple(_parts.read(tx, access.project_id, sql, params)))


def mark_compared(tx: Tx, decision_id: UUID, summary_version: int) -> None:
    tx.run(
        f"""UPDATE decisions SET compared_version = %s WHERE decision_id = %s
            RETURNING {WITHOUT_FLUSH}""",
        (summary_version, decision_id),
    )
