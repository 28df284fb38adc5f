"""The passages that each version cites. What has become of them is derived, never stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.artifacts import store, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.search.store import ITEMS
from whyledger.sources import dates, edits, sources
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
    edited_out: bool = Field(description="The source's current version no longer says it.")

    @property
    def is_gone(self) -> bool:
        return self.forgotten or self.edited_out

    def name(self, beside: str = "") -> str:
        """What a reader outside is told in place of the reference. It gives the day once."""
        title, day = self.title or "a forgotten source", self.held_on
        if day is None or day == dates.day_in(title) or day.isoformat() in beside:
            return title
        return f"{title}, {day.day} {day:%B %Y}"


_CITATIONS = f"""(
    SELECT c.*, 'S-' || c.number AS ref, title, kind, held_on,
        s.source_id IS NULL OR turn_id IS NOT NULL
            AND NOT EXISTS (SELECT FROM {ITEMS} i WHERE item_id = turn_id) AS forgotten,
        (s.version > source_version) IS TRUE AND turn_id IS NOT NULL AND NOT EXISTS (
            SELECT FROM {sources.TURNS} t WHERE t.turn_id = c.turn_id AND is_current) AS edited_out
    FROM artifact_citations c LEFT JOIN {sources.NAMES} s USING (source_id))"""
"""Here `edited_out` means only that the passage has changed in some way."""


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
    cited = tx.all(SourceCitation, sql, (artifact.artifact_id, version))
    if changed := [each for each in cited if each.edited_out]:
        _compare(tx, artifact.access, versions.get(tx, artifact, version).content, changed)
    return cited


def _compare(tx: Tx, access: Access, content: str, changed: Sequence[SourceCitation]) -> None:
    """A passage may change and still say what was cited. A decision stays whatever it says."""
    from whyledger.documents import source_refs
    from whyledger.documents.prose import CITATION, lines_of

    lines = lines_of(content)
    was = sources.of_turns(tx, access, [each.turn_id for each in changed if each.turn_id])
    now = cache(lambda source_id: [turn.text for turn in sources.turns(tx, access, source_id)])
    for each in changed:
        statement = source_refs.statement_at(lines, each.line, each.place)
        turn = was.get(each.turn_id) if each.turn_id and not each.forgotten else None
        each.edited_out = not (
            turn is None
            or source_refs.lists_a_decision(statement)
            or edits.still_said(CITATION.sub("", statement), turn.text, now(turn.source_id))
        )


def gone(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, list[str]]:
    """For each artifact, its current references to what was forgotten or edited out."""
    by_id = {each.artifact_id: each for each in artifacts}
    found: defaultdict[UUID, list[str]] = defaultdict(list)
    for artifact_id in tx.values(
        f"""SELECT DISTINCT artifact_id FROM artifacts JOIN {_CITATIONS} c
                USING (artifact_id, version)
            WHERE artifact_id = ANY(%s) AND (forgotten OR edited_out)""",
        (list(by_id),),
    ):
        cited = of_version(tx, by_id[artifact_id], by_id[artifact_id].version)
        refs = {each.ref for each in cited if each.is_gone}
        found[artifact_id] = sorted(refs, key=references.number_in)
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


def gone_lines(content: str, cited: Iterable[SourceCitation]) -> list[str]:
    from whyledger.documents.prose import lines_of

    lines = lines_of(content)
    return [lines[each.line - 1].rstrip("\r\n") for each in cited if each.is_gone]
