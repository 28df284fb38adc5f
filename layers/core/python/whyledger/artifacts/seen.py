"""The state of the project that each version was written from. What differs today is its lag."""

from collections.abc import Collection
from uuid import UUID

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel

KeyedLine = tuple[str, str]
"""What a line of a report is about, and its Markdown."""


class Seen(DeferredModel):
    """The table's columns say what each field holds."""

    change_num: int = 0
    in_force: set[int] = set()
    ended: set[int] = set()
    kept: dict[int, int] = {}
    generated: list[KeyedLine] = []

    def has(self, number: int, change_num: int) -> bool:
        """Whether it knows of this change to a decision."""
        return change_num <= self.kept.get(number, self.change_num)


def save(tx: Tx, artifact: ArtifactRow, version: int, seen: Seen) -> None:
    tx.run(
        """INSERT INTO artifact_seen VALUES (%s, %s, %s, %s, %s, %s, %s)
           ON CONFLICT (artifact_id, version) DO UPDATE SET
               in_force = excluded.in_force, ended = excluded.ended, kept = excluded.kept""",
        (artifact.artifact_id, version, seen.change_num, sorted(seen.in_force), sorted(seen.ended),
         jsonb(seen.kept), jsonb(seen.generated)),
    )  # fmt: skip


def of_version(tx: Tx, artifact: ArtifactRow, version: int) -> Seen:
    """Before the first version, nothing has been seen."""
    sql = "SELECT * FROM artifact_seen WHERE artifact_id = %s AND version = %s"
    return tx.first(Seen, sql, (artifact.artifact_id, version)) or Seen()


def of_current(tx: Tx, artifacts: Collection[ArtifactRow]) -> dict[UUID, Seen]:
    """Without a report's lines."""
    rows = tx.rows(
        """SELECT artifact_id, s.change_num, in_force, ended, kept FROM artifact_seen s
               JOIN unnest(%s::uuid[], %s::int[]) AS a (artifact_id, version)
               USING (artifact_id, version)""",
        ([each.artifact_id for each in artifacts], [each.version for each in artifacts]),
    )
    return {row["artifact_id"]: Seen(**row) for row in rows}
