"""The next version of an artifact, read before any lock is taken: a long text takes a while."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from whyledger import references
from whyledger.artifacts import basis, pins, seen, versions
from whyledger.artifacts.basis import Tie
from whyledger.artifacts.citations import Pin
from whyledger.artifacts.kinds import PublishTarget
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.ties import EarlierVersion, Ties, WriterRun
from whyledger.artifacts.versions import StoredVersion, Untied
from whyledger.db.database import Tx
from whyledger.delegation.briefs import ArtifactType
from whyledger.documents import marks, outline, quotations
from whyledger.documents.markdown.source import source_lines
from whyledger.documents.outline import Outline, Place
from whyledger.documents.prose import mentioned
from whyledger.projects.access import Access, granted


@dataclass(frozen=True)
class NewText:
    follows: int
    title: str
    content: str
    outline: Outline
    ties: list[Tie]
    untied: list[Untied]
    seen: Seen
    pins: list[Pin]
    left_out: Sequence[str] = ()

    @classmethod
    def imported(
        cls,
        tx: Tx,
        access: Access,
        kind: tuple[ArtifactType, PublishTarget],
        title: str,
        content: str,
        tags: Sequence[str],
    ) -> Self:
        known = basis.seen_by_hand(tx, access, tags)
        read = outline.outline(*kind, title, content, None)
        ties = _ties(tx, access, content, read.places, EarlierVersion(), None, kind[0])
        cited = pins.imported(tx, access, content)
        return cls(0, title, content, read, ties.all(), ties.untied(), known, cited)

    @classmethod
    def following(
        cls,
        tx: Tx,
        artifact: ArtifactRow,
        title: str,
        content: str,
        *,
        writer: WriterRun | None = None,
        restores: StoredVersion | None = None,
    ) -> Self:
        """A text that restores an old version rests on what that one was written under."""
        access, kind = artifact.access, (artifact.artifact_type, artifact.publish_target)
        last, previous, earlier = versions.current(tx, artifact), None, EarlierVersion()
        if last:
            stored = Outline.model_validate(last.outline)
            previous = outline.as_rendered(*kind, last.title, last.content, stored)
            if not (writer and artifact.redraft):
                earlier = _earlier(tx, artifact, restores or last)
        revised = writer is not None and not artifact.redraft
        read = outline.outline(*kind, title, content, previous, revised=revised)
        ties = _ties(tx, access, content, read.places, earlier, writer, kind[0])
        if writer:
            known = writer.seen
        elif last:
            known = seen.of_version(tx, artifact, (restores or last).version)
        else:
            known = basis.seen_by_hand(tx, access, artifact.tags)
        before = restores or last
        cited = pins.following(
            tx, artifact, content, None if writer and artifact.redraft else before
        )
        named = mentioned(content) if before and before.left_out else set()
        left_out = [ref for ref in before.left_out if ref not in named] if before else []
        return cls(
            artifact.version,
            title,
            content,
            read,
            ties.all(),
            ties.untied(),
            known,
            cited,
            left_out,
        )


def _earlier(tx: Tx, artifact: ArtifactRow, version: StoredVersion) -> EarlierVersion:
    ties = basis.of_version(tx, artifact, version.version)
    summaries = {
        each.decision_id: basis.wording_of(
            tx, artifact.access, each.decision_id, ties[each.decision_id].summary_version
        )[0]
        for each in basis.states(tx, artifact.access, ties)
        if each.summary_version != ties[each.decision_id].summary_version
    }
    lines = frozenset(source_lines(version.content, []))
    return EarlierVersion(ties, version.untied, lines, summaries)


def _ties(
    tx: Tx,
    access: Access,
    content: str,
    places: list[Place],
    earlier: EarlierVersion,
    writer: WriterRun | None,
    kind: ArtifactType,
) -> Ties:
    marked = {references.number_in(mark.ref) for mark in marks.unfinished(content) if mark.ref}
    decisions = {each.number: each for each in basis.states(tx, access)}
    others = [x.project for x in granted(tx, access.user_id) if x.project_id != access.project_id]
    own = [each for each in places if not quotations.is_one(each.markdown)]
    return Ties(own, frozenset(marked), decisions, earlier, writer, access.project, others, kind)
