"""The documents that a draft is written from, and the artifact that a new one would repeat."""

import re
from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from whyledger import references
from whyledger.artifacts import basis, citations, lifecycle, store, versions
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow, BasedOn, BasedOnSource, WrittenFrom
from whyledger.artifacts.versions import StoredVersion
from whyledger.db.database import Tx
from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import Invalid, NotFound
from whyledger.ledger import decision_log
from whyledger.projects.access import Access
from whyledger.sources import sources


def chosen(
    tx: Tx,
    access: Access,
    artifact_type: ArtifactType,
    title: str,
    given: Sequence[WrittenFrom],
    tags: Sequence[str],
) -> list[WrittenFrom]:
    """Those given; else, of each type that it is written from, an approved one if there is any.

    A draft with tags takes one on its own subject first, and never one on another. Artifacts come
    before sources, and a source that is a document stands in for an artifact.
    """
    found: list[WrittenFrom] = [each for each in given if isinstance(each, BasedOn)]
    named = [each for each in given if isinstance(each, BasedOnSource)]
    try:
        for each in (each for each in given if isinstance(each, BasedOn)):
            row = store.get(tx, access, each.artifact_id)
            versions.get(tx, row, row.version if each.version is None else each.version)
        kinds = {sources.get(tx, access, each.source_id).kind for each in named}
    except NotFound as error:
        raise Invalid(f"based_on, in this project: {error.detail}") from None
    if found or "document" in kinds:
        return [*found, *named]
    for kind in KINDS[artifact_type].written_from:
        usable = [
            row
            for row in store.of_type(tx, access, kind)
            if row.approved_version or (row.version and row.status != "rejected")
        ]
        if tags:
            own = [row for row in usable if {*row.tags} & {*tags}]
            usable = own or [row for row in usable if not row.tags]
        usable.sort(key=lambda row: (not row.approved_version, not _same(row.title, title)))
        found += [BasedOn(artifact_id=row.artifact_id) for row in usable[:1]]
    return [*found, *named]


def source_ids(artifact: ArtifactRow) -> list[UUID]:
    return [each.source_id for each in artifact.based_on if isinstance(each, BasedOnSource)]


def texts(tx: Tx, artifact: ArtifactRow) -> list[tuple[ArtifactRow, StoredVersion]]:
    """What its writer works from. One that has since been erased is left out."""
    access = artifact.access
    based_on = artifact.based_on or chosen(
        tx, access, artifact.artifact_type, artifact.title, [], artifact.tags
    )
    wanted = {each.artifact_id: each.version for each in based_on if isinstance(each, BasedOn)}
    return [
        (row, versions.get(tx, row, wanted[row.artifact_id] or row.approved_version or row.version))
        for row in store.by_ids(tx, access, wanted)
    ]


def own_text(tx: Tx, artifact: ArtifactRow, version: StoredVersion) -> str:
    """Its text less what it quotes of passages that have gone, to be written from.

    The untied references are spelt so that a draft which copies one cites nothing.
    """
    from whyledger.documents import quotations, source_refs

    content = "\n".join(versions.lines_of(version.content)) if version.untied else version.content
    for each in version.untied:
        number = references.number_in(each.ref)
        uncited = re.sub(rf"(?i)(?<!\w)(D)[-‐‑](?=0*{number}\b)", "\\1\N{EN DASH}", each.text)
        content = content.replace(each.text, uncited)
    cited = citations.of_version(tx, artifact, version.version)
    tied, gone = {(x.line, x.place) for x in cited}, citations.gone_lines(content, cited)
    foreign = (x for x in source_refs.find(content) if (x.line, x.place) not in tied)
    content = source_refs.replaced(
        content, ((x.line, x.place, f"S\N{EN DASH}{x.number}") for x in foreign)
    )
    return quotations.without(content, lambda each: each.line in gone)


def outdated(tx: Tx, artifact: ArtifactRow) -> dict[UUID, tuple[int, str]]:
    """What its sources still say of changed decisions: a version of each, and its summary."""
    from whyledger.documents import marks

    found = {}
    for row, version in texts(tx, artifact):
        ties = basis.of_version(tx, row, version.version)
        marked = {references.number_in(x.ref) for x in marks.unfinished(version.content) if x.ref}
        for decision in basis.states(tx, row.access, None if marked else ties):
            tie = ties.get(decision.decision_id)
            is_stale = tie is not None and bool(tie.sections) and tie.is_stale(decision)
            if is_stale or decision.number in marked:
                steps = decision_log.steps(tx, row.access, decision.decision_id)
                summaries = [step.summary for step in decision_log.wordings(steps)] or [""]
                # A mark has taken the place of the tie, so the wording before the last stands in.
                others = [
                    x for x in summaries if x != decision.summary or decision.status != "active"
                ]
                old = (
                    summaries[tie.summary_version - 1]
                    if tie and is_stale and steps
                    else (others or summaries)[-1]
                )
                found[decision.decision_id] = summaries.index(old) + 1, old
    return found


def drafted_before(
    tx: Tx,
    access: Access,
    artifact_type: ArtifactType,
    title: str,
    based_on: Sequence[WrittenFrom],
    tags: Sequence[str],
) -> ArtifactRow | None:
    """The backlog that was drafted from the same PRD, or any artifact of this type and title."""
    main = based_on[0].artifact_id if based_on and artifact_type == "user_stories" else None
    for row in store.of_type(tx, access, artifact_type):
        is_dead = row.stage == lifecycle.FAILED_DRAFT or (
            row.status == "rejected" and not row.external_id
        )
        is_other_subject = tags and row.tags and not {*row.tags} & {*tags}
        if row.created_by == versions.BY_HAND or is_dead or is_other_subject:
            continue
        if main and row.based_on:
            if row.based_on[0].artifact_id == main:
                return row
        elif main or _same(row.title, title):
            return row
    return None


def imported_before(
    tx: Tx,
    access: Access,
    artifact_type: ArtifactType,
    title: str,
    file_name: str | None,
    content: str,
) -> ArtifactRow | None:
    """An artifact with two of these in common: its title, its file's name, half of its words."""
    for row in store.of_type(tx, access, artifact_type):
        names = _same(row.title, title) + _same(row.file_name, file_name)
        current = versions.current(tx, row) if names else None
        if current and (names == 2 or _share_of_words(current.content, content) >= 1 / 2):
            return row
    return None


def _same(one: str | None, other: str | None) -> bool:
    return bool(one and other and one.casefold() == other.casefold())


def _share_of_words(old: str, new: str) -> float:
    before, after = (Counter(re.findall(r"\w+", text.casefold())) for text in (old, new))
    return (before & after).total() / max(before.total(), 1)
