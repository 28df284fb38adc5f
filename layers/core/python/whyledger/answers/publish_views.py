"""What publishing would do, and how the latest attempt stands."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache, cached
from pydantic import Field

from whyledger.answers.artifact_views import Gap, conflicts_in, left_in
from whyledger.answers.story_changes import StoryChanges
from whyledger.artifacts import citations, freshness, versions
from whyledger.artifacts.citations import SourceCitation
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.versions import StoredVersion
from whyledger.atlassian import markers
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid
from whyledger.limits import ARTIFACT_CHARS
from whyledger.publishing import (
    attempts,
    changes,
    issue_originals,
    other_sites,
    priorities,
    publications,
    source_names,
    target_checks,
    targets,
)
from whyledger.publishing.attempts import PublishedPrd
from whyledger.publishing.checks import too_large
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.publications import Kind, Publication, Row
from whyledger.publishing.source_names import SentQuotation
from whyledger.publishing.target_checks import TargetCheck
from whyledger.publishing.target_choice import target_config

if TYPE_CHECKING:
    from whyledger.publishing.items import Item, Rendered
    from whyledger.publishing.page_bodies import PageText

Links = tuple[list[str], list[str]]
_LISTED = 50
_CACHED_CHARS, _ENTRY_CHARS = 4 * ARTIFACT_CHARS, 5_000


class PreviewItem(DeferredModel):
    item_id: str
    kind: Kind
    title: str
    epic: str | None = None
    points: int | float | None = None
    criteria: list[str] = []
    priority: str | None = Field(None, description="By Jira's usual name, if it has one.")
    labels: list[str] = []
    blocked_by: list[str] = Field([], description="Titles here, and keys of other issues.")
    blocks: list[str] = []
    follow_up_to: str | None = Field(None, description="The key of the issue that was built.")
    body: str | dict[str, Any] | None = Field(
        None, description="Storage XHTML for a page, ADF for an issue; null once removed."
    )
    change: changes.Change
    external_id: str | None = None
    external_url: str | None = None


class Preview(DeferredModel):
    version: int
    items: list[PreviewItem]
    next: str | None = None
    warnings: list[str]
    gaps: list[Gap]
    quotations: list[SentQuotation] = Field(description="The sources' own words that it holds.")
    prd: PublishedPrd | None = Field(description="The page that each issue will link to.")
    linked_issues: int = Field(description="For a PRD: the published issues that will link to it.")


class Closable(DeferredModel):
    """A removed story whose issue is still open. The answer `close` takes one of `transitions`."""

    item_id: str
    title: str
    external_id: str | None
    external_url: str | None
    status: str
    transitions: list[str] = Field(description="Empty if this account cannot close it from here.")


class Publishing(DeferredModel):
    site: str | None = Field(description="Null when publishing goes to the sandbox.")
    other_site: str | None = Field(
        description="Where it was last sent, if elsewhere: an address, or `the sandbox`. "
        "The same version can then be published here too."
    )
    target_config: dict[str, Any] | None = Field(description="Used if a publish gives none.")
    problem: PublishProblem | None = Field(description="Why the latest attempt failed.")
    notes: list[str] = Field(description="What the latest attempt left out, or left behind.")
    items: list[Publication]
    closable: list[Closable]
    commented: list[str] = Field(description="The items whose change was sent as a comment.")
    reading_comments: bool
    check: TargetCheck | None = Field(description="The latest `check-target` since any change.")


def rendered(tx: Tx, artifact: ArtifactRow) -> Rendered:
    from whyledger.publishing.reasons import with_reasons

    version = versions.current(tx, artifact)
    if version is None:
        raise Conflict("This document has no text yet.")
    document = _rendered(artifact, version, citations.of_version(tx, artifact, artifact.version))[0]
    document = issue_originals.restored(tx, artifact, document)
    return document.model_copy(update={"items": with_reasons(tx, artifact, document.items)})


@cached(
    LRUCache(_CACHED_CHARS, getsizeof=lambda entry: entry[1]),
    key=lambda artifact, version, cited: (
        artifact.artifact_id,
        artifact.version,
        hash((version.title, version.content)),  # A pull renders its version before it commits.
        *((x.title, x.held_on) for x in cited),
    ),
    lock=Lock(),
)
def _rendered(
    artifact: ArtifactRow, version: StoredVersion, cited: list[SourceCitation]
) -> tuple[Rendered, int]:
    """A version never changes, and its preview and every step of its publish need its items."""
    from whyledger.documents import marks
    from whyledger.documents.outline import Outline
    from whyledger.publishing.items import render

    kind = artifact.artifact_type, artifact.publish_target
    document = render(
        *kind, version.title, version.content, Outline.model_validate(version.outline), cited
    )
    document.warnings[:0] = marks.warnings(version.content)
    return document, max(len(version.content), _ENTRY_CHARS)


def preview(tx: Tx, artifact: ArtifactRow, site: str) -> Preview:
    document = rendered(tx, artifact)
    try:
        target = targets.parse(artifact.publish_target, target_config(tx, artifact, site))
        rows = publications.at(tx, artifact, targets.destination(site, target))
    except Invalid:  # with nowhere to go yet, everything is new
        target, rows = None, {}
    gone = changes.removed(document.items, rows)
    history, links = StoryChanges(tx, artifact, rendered), _links(document.items)
    items = []
    for item in document.items:
        row, change = rows.get(item.item_id), changes.change(item, rows, target)
        sent = history.follow_up(item, row.ticket.follows) if row else item
        items.append(_previewed(sent, row, change, links[item.item_id]))
    losses = []
    if items and items[0].kind == "page":
        row = rows.get(items[0].item_id)
        losses = _fill_page(tx, artifact, document.items[0], row, items[0])
    items += [PreviewItem(**vars(row), change="removed") for row in gone]
    stale = [
        f"This text rests on {each.ref}, which has since changed: {each.summary or 'it was erased'}"
        for each in freshness.stale(tx, artifact)
    ]
    version = versions.get(tx, artifact, artifact.version)
    gaps = left_in(version.content)[1]
    untied = [
        f"{ref} is not read as a citation of this project's decision, in one place or more."
        for ref in dict.fromkeys(each.ref for each in version.untied)
    ]
    cited = citations.of_version(tx, artifact, artifact.version)
    quotations = source_names.quotations_in(
        tx, artifact.access, version.content, cited, document.lines
    )
    return Preview(
        quotations=quotations,
        gaps=gaps,
        version=artifact.version,
        items=items,
        warnings=[
            *stale,
            *(each.warning for each in conflicts_in(tx, artifact)[:_LISTED]),
            *_gone(cited),
            *losses,
            *untied[:_LISTED],
            *(f"Line {gap.line}: [Gap: {gap.text}] is still to fill in." for gap in gaps[:_LISTED]),
            *too_large(document.items),
            *document.warnings,
            *[each.warning for each in quotations if each.warning][:_LISTED],
            *changes.preview_notes(document.items, rows, target),
        ],
        prd=attempts.prd_for(tx, artifact, site),
        linked_issues=len(attempts.issues_of(tx, artifact, site)),
    )


def publishing(tx: Tx, artifact: ArtifactRow, site: str) -> Publishing:
    attempt, other = attempts.get(tx, artifact), other_sites.last_used(tx, artifact, site)
    rows = publications.at(tx, artifact, attempt.destination).values() if attempt else []
    return Publishing(
        closable=[
            Closable(**vars(row), status=x.status, transitions=[way.name for way in x.transitions])
            for row in rows
            if row.state == "removed" and (x := row.ticket.removal) and not x.done
        ],
        commented=[
            x.item_id for x in rows if x.state == "kept" and x.written and x.written.comment
        ],
        other_site=other and targets.spoken(other),
        site=None if site == targets.SANDBOX else site,
        target_config=target_config(tx, artifact, site) or None,
        problem=attempt.problem if attempt and artifact.status == "publish_failed" else None,
        notes=attempt.notes if attempt else [],
        items=publications.of_artifacts(tx, [artifact])[artifact.artifact_id],
        reading_comments=attempt is not None and attempt.comments_asked_at == artifact.updated_at,
        check=target_checks.get(tx, artifact),
    )


def _fill_page(
    tx: Tx, artifact: ArtifactRow, item: Item, row: Row | None, shown: PreviewItem
) -> list[str]:
    """Give `shown` the page as it would be sent, and return what that would lose."""
    from whyledger.publishing.page_bodies import PageText

    text = PageText.of(tx, artifact, item, row)
    shown.title, shown.body, warnings = _page(
        text, markers.marker(artifact.artifact_id, item.item_id)
    )
    return warnings


@cached(
    LRUCache(4 * _CACHED_CHARS, getsizeof=lambda entry: max(len(entry[1]), _ENTRY_CHARS)),
    key=lambda text, marker: markers.digest(
        marker,
        changes.digest(text.item),
        text.content,
        text.seen and text.seen.copy_id,
        *text.parts,
    ),
    lock=Lock(),
)
def _page(text: PageText, marker: str) -> tuple[str, str, list[str]]:
    """Working a text into a long page takes seconds, and a preview is read again and again."""
    copy = text.expected()
    return copy.page_title, text.body(copy, marker), text.warnings(copy)


def _gone(cited: list[SourceCitation]) -> list[str]:
    lines = dict.fromkeys((each.line, each.ref) for each in cited if each.is_gone)
    return [f"Line {line} cites what {ref} no longer says." for line, ref in lines][:_LISTED]


def _links(items: list[Item]) -> dict[str, Links]:
    """For each item, what blocks it and what it blocks."""
    titles = {item.item_id: item.title for item in items}
    links = {x.item_id: (list(x.blocked_by_keys), list(x.blocks_keys)) for x in items}
    for item in items:
        for blocker in item.blocked_by:
            links[item.item_id][0].append(titles[blocker])
            links[blocker][1].append(item.title)
    return links


def _previewed(item: Item, row: Row | None, change: changes.Change, links: Links) -> PreviewItem:
    return PreviewItem(
        item_id=item.item_id,
        kind=item.kind,
        title=item.title,
        epic=item.epic,
        points=item.points,
        criteria=list(item.criteria),
        priority=item.priority and priorities.standard(item.priority),
        labels=item.labels,
        blocked_by=links[0],
        blocks=links[1],
        follow_up_to=row.ticket.follows.key if row and row.ticket.follows else None,
        body=item.body,
        change=change,
        external_id=row.external_id if row else None,
        external_url=row.external_url if row else None,
    )
