"""Artifacts as people see them: with what has gone stale and where they were published."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.artifacts import basis, lifecycle, versions
from whyledger.artifacts.basis import Stale
from whyledger.artifacts.store import ArtifactFacts, ArtifactRow
from whyledger.db.database import Tx
from whyledger.delegation.briefs import ArtifactType
from whyledger.ledger.decisions import DecisionRef
from whyledger.projects.access import Access
from whyledger.publishing import publications
from whyledger.publishing.publications import Publication


class ArtifactSummary(ArtifactFacts):
    stale: list[Stale] = Field(description="Changed decisions that this version rests on.")
    newer: list[DecisionRef] = Field(description="Decisions made since this version.")
    publications: list[Publication]
    allowed: list[lifecycle.Move] = Field(description="What the PM can do in this status.")


class Artifact(ArtifactSummary):
    content: str
    problem: str | None = Field(description="Why its stories cannot be approved as they stand.")


class Impact(BaseModel):
    artifact_id: UUID
    artifact_type: ArtifactType
    title: str
    status: lifecycle.Status
    version: int
    stale: bool
    sections: list[str] = Field(description="Those that cite it; empty if the text cites nothing.")
    publications: list[Publication] = Field(description="The page, or the issues that cite it.")


def summaries(tx: Tx, rows: Sequence[ArtifactRow]) -> list[ArtifactSummary]:
    stale, newer = basis.stale(tx, rows), basis.newer(tx, rows)
    published = publications.of_artifacts(tx, rows)
    return [
        ArtifactSummary(
            **vars(row),
            stale=stale[row.artifact_id],
            newer=newer[row.artifact_id],
            publications=published.get(row.artifact_id, []),
            allowed=lifecycle.open_to_pm(row.stage),
        )
        for row in rows
    ]


def view(tx: Tx, row: ArtifactRow) -> Artifact:
    current = versions.current(tx, row)
    return Artifact(
        **vars(summaries(tx, [row])[0]),
        content=current.content if current else "",
        problem=current.outline.get("problem") if current else None,
    )


def impact(tx: Tx, access: Access, decision_id: UUID) -> list[Impact]:
    """What rests on a decision, whether or not it has changed yet."""
    resting = basis.resting_on(tx, access, decision_id)
    published = publications.of_artifacts(tx, resting)
    return [
        Impact(
            **vars(row),
            publications=[
                each
                for each in published.get(row.artifact_id, [])
                if not row.cited or each.item_id in row.item_ids
            ],
        )
        for row in resting
    ]
