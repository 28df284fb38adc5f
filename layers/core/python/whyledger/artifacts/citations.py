"""The passages that each version cites. What was forgotten is derived from this, never stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.search.store import ITEMS
from whyledger.sources import sources
from whyledger.sources.reading import Kind


class Pin(DeferredModel):
    line: int
    place: int = Field(description="Where the reference begins in its line.")
    number: int
    source_id: UUID | None = None
    source_version: int | None = None
    turn_id: UUID | None = Field(None, description="Null if no passage has the statement's words.")
    quoted: bool = Field(description="The statement gives the passage word for word.")


class SourceCitation(Pin):
    ref: str
    title: str | None
    kind: Kind | None
    held_on: date | None
    forgotten: bool = Field(description="Its source or its passage has been forgotten.")

    @property
    def name(self) -> str:
        """What a reader outside is told in place of the reference."""
        day = self.held_on
        return (self.title or "a forgotten source") + (f", {day.day} {day:%B %Y}" if day else "")


_CITATIONS = f"""(
    SELECT c.*, 'S-' || c.number AS ref, title, kind, held_on,
        s.source_id IS NULL OR turn_id IS NOT NULL
            AND NOT EXISTS (SELECT FROM {ITEMS} i WHERE item_id = turn_id) AS forgotten
    FROM artifact_citations c LEFT JOIN {sources.NAMES} s USING (source_id))"""


def save(tx: Tx, artifact: ArtifactRow, version: int, pins: Sequence[Pin]) -> None:
    if pins:
        key = {"artifact_id": str(artifact.artifact_id), "version": version}
        tx.run(
            """INSERT INTO artifact_citations
               SELECT * FROM jsonb_populate_recordset(NULL::artifact_citations, %s)""",
            (jsonb([pin.model_dump(mode="json") | key for pin in pins]),),
        )


def of_version(tx: Tx, artifact: ArtifactRow, version: int) -> list[SourceCitation]:
    sql = (
        f"SELECT * FROM {_CITATIONS} c WHERE artifact_id = %s AND version = %s ORDER BY line, place"
    )
    return tx.all(SourceCitation, sql, (artifact.artifact_id, version))


def forgotten(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, list[str]]:
    """For each artifact, the references in its current version to what has been forgotten."""
    rows = tx.rows(
        f"""SELECT DISTINCT artifact_id, number FROM artifacts JOIN {_CITATIONS} c
                USING (artifact_id, version)
            WHERE artifact_id = ANY(%s) AND forgotten ORDER BY number""",
        ([each.artifact_id for each in artifacts],),
    )
    found: defaultdict[UUID, list[str]] = defaultdict(list)
    for row in rows:
        found[row["artifact_id"]].append(references.ref("S", row["number"]))
    return found


def citing(tx: Tx, access: Access, source_id: UUID) -> list[ArtifactRow]:
    """The artifacts that cite a source in their current version, or in one that was published."""
    ids = tx.values(
        """SELECT artifact_id FROM artifact_citations c JOIN artifacts a USING (artifact_id)
           WHERE source_id = %s AND (c.version = a.version OR EXISTS (
               SELECT FROM artifact_reviews r WHERE r.artifact_id = a.artifact_id
                   AND action = 'publish' AND version_reviewed = c.version))""",
        (source_id,),
    )
    return store.by_ids(tx, access, ids)


def forgotten_lines(content: str, cited: Iterable[SourceCitation]) -> list[str]:
    from whyledger.documents.prose import lines_of

    lines = lines_of(content)
    return [lines[each.line - 1].rstrip("\r\n") for each in cited if each.forgotten]
