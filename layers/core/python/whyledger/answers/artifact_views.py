"""Artifacts as people see them: with what has gone stale and where they were published."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from whyledger.answers import conflicts
from whyledger.artifacts import (
    basis,
    citations,
    coverage,
    freshness,
    lifecycle,
    reviews,
    store,
    versions,
)
from whyledger.artifacts.citations import SourceCitation
from whyledger.artifacts.freshness import CountedLag, Lag
from whyledger.artifacts.reviews import Review
from whyledger.artifacts.store import ArtifactFacts, ArtifactRow
from whyledger.artifacts.versions import StoredVersion, Untied
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import ArtifactType
from whyledger.ledger.decisions import DecisionRef
from whyledger.ledger.parts import shortened
from whyledger.projects.access import Access
from whyledger.publishing import publications
from whyledger.publishing.publications import Publication
from whyledger.publishing.remote import Progress

NEWER_CHARS = 300
"""Of each newer decision's summary, so that thousands of them fit in an answer."""


class Mark(DeferredModel):
    """A `[Changed: …]` line, or a section of feedback. It stops a publish."""

    kind: Literal["changed", "feedback"]
    start: int = Field(description="Names it to `POST …/marks`.")
    line: int
    ref: str | None
    replaced_by: str | None = Field(description="`ref` itself if amended; null if retracted.")
    wording: str | None = Field(description="What the decision in force says.")
    sentence: str | None = Field(description="The Markdown that is marked.")
    ways: list[Literal["rewrite", "use_new", "keep", "remove"]]


class Gap(DeferredModel):
    line: int
    text: str


class HeldConflict(DeferredModel):
    """Two decisions in force that may contradict each other. The text states both."""

    older: DecisionRef
    newer: DecisionRef

    @property
    def warning(self) -> str:
        return (
            f"This text holds both {self.older.ref} ({self.older.summary}) and {self.newer.ref} "
            f"({self.newer.summary}), which may conflict. Nobody has said which holds."
        )


class ArtifactSummary(CountedLag, ArtifactFacts):
    publications: list[Publication]
    allowed: list[lifecycle.Move] = Field(description="What the caller can do in this status.")


class Artifact(ArtifactSummary, Lag):
    content: str
    problem: str | None = Field(description="Why its stories cannot be approved as they stand.")
    marks: list[Mark] = Field([], description="What must be settled before publishing.")
    gaps: list[Gap] = Field([], description="The `[Gap: …]` placeholders. They block nothing.")
    untied: list[Untied] = Field([], description="References that are not this project's.")
    citations: list[SourceCitation] = Field([], description="The passage that each `S-3` means.")
    left_out: list[str] = Field([], description="Decisions that its writer had and did not cite.")
    feedback: list[Review] = Field([], description="Requests for changes that are still to do.")
    conflicts: list[HeldConflict] = Field([], description="Open ones. They block nothing.")
    unused_tags: list[str] = Field([], description="Those of its tags that no decision has.")


class Impact(DeferredModel):
    artifact_id: UUID
    artifact_type: ArtifactType
    title: str
    status: lifecycle.Status
    version: int
    stale: bool = Field(description="Its current version, or what is live of it, is behind.")
    decision_id: UUID = Field(description="This one, or a predecessor that it still holds under.")
    only_live: bool = Field(description="The current version no longer rests on it.")
    sections: list[str] = Field(description="Those that cite it; empty if the text cites nothing.")
    publications: list[Publication] = Field(description="The page, or the issues that cite it.")
    progress: Progress = Field(Progress(), description="Of those issues, as of the latest sync.")


def summaries(tx: Tx, rows: Sequence[ArtifactRow]) -> list[ArtifactSummary]:
    return [ArtifactSummary(**each) for each in _fields(tx, rows, freshness.counted(tx, rows))]


def _fields(
    tx: Tx, rows: Sequence[ArtifactRow], lags: Mapping[UUID, CountedLag]
) -> list[dict[str, Any]]:
    published = publications.of_artifacts(tx, rows)
    return [
        {
            **vars(row),
            **vars(lags[row.artifact_id]),
            "publications": published[row.artifact_id],
            "allowed": lifecycle.open_to(row.access, row.stage),
        }
        for row in rows
    ]


def view(tx: Tx, row: ArtifactRow) -> Artifact:
    lag = freshness.behind(tx, [row])[row.artifact_id]
    lag.newer = [x if len(x.summary) <= NEWER_CHARS else _cut(x) for x in lag.newer]
    summary, current = _fields(tx, [row], {row.artifact_id: lag})[0], versions.current(tx, row)
    if current is None:
        return Artifact(**summary, content="", problem=None)
    marks, gaps = left_in(current.content)
    return Artifact(
        **summary,
        content=current.content,
        problem=problem_of(row, current),
        marks=marks,
        gaps=gaps,
        untied=current.untied,
        citations=citations.of_version(tx, row, row.version),
        left_out=current.left_out,
        feedback=[each for each in reviews.of(tx, row) if not each.done],
        conflicts=conflicts_in(tx, row),
        unused_tags=coverage.unused(row.tags, basis.groups(tx, row.access)) if row.tags else [],
    )


def _cut(newer: DecisionRef) -> DecisionRef:
    return newer.model_copy(update={"summary": shortened(newer.summary, NEWER_CHARS)})


def conflicts_in(tx: Tx, row: ArtifactRow) -> list[HeldConflict]:
    stated = basis.stated_in(tx, row)
    return [
        HeldConflict.model_validate(x, from_attributes=True)
        for x in (conflicts.among(tx, row.access, stated) if len(stated) > 1 else [])
    ]


def problem_of(row: ArtifactRow, version: StoredVersion) -> str | None:
    from whyledger.documents.outline import problem_today

    return problem_today(row.artifact_type, row.publish_target, version.content, version.outline)


@lru_cache(maxsize=16)
def left_in(content: str) -> tuple[list[Mark], list[Gap]]:
    """Cached, because the page polls an artifact while a workflow is busy with it."""
    from whyledger.documents import marks

    found = [
        Mark(**asdict(each) | {"sentence": each.sentence and each.sentence.text}, ways=each.ways)
        for each in marks.unfinished(content)
    ]
    return found, [Gap(**asdict(each)) for each in marks.gaps(content)]


def impact(tx: Tx, access: Access, decision_id: UUID) -> list[Impact]:
    """What rests on a decision: current versions, and pages and issues of any version."""
    ties = basis.tied_to(tx, access, decision_id)
    rows = store.by_ids(tx, access, {artifact_id for artifact_id, _ in ties})
    live = publications.live(tx, rows)
    found = []
    for row in rows:
        current = None if row.status == "rejected" else ties.get((row.artifact_id, row.version))
        published = [
            (item, tie)
            for item in live
            if item.artifact_id == row.artifact_id
            and (tie := ties.get((row.artifact_id, item.live_version or row.version)))
            and (not tie.cited or item.item_id in tie.item_ids)
        ]
        if resting := [tie for tie in (current, *(tie for _, tie in published)) if tie]:
            found.append(
                Impact(
                    **vars(row),
                    stale=any(tie.stale for tie in resting),
                    decision_id=resting[0].decision_id,
                    only_live=current is None,
                    sections=resting[0].sections,
                    publications=[Publication(**vars(item)) for item, _ in published],
                    progress=Progress.of(x.remote for x, _ in published if x.kind != "page"),
                )
            )
    return found
