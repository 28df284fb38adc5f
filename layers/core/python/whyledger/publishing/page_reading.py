"""Reads a page back: to adopt it, or to pull its edits."""

from contextlib import suppress

from whyledger.artifacts import citations, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import markers, page_skills
from whyledger.atlassian.page_skills import Page
from whyledger.atlassian.skills import SiteError
from whyledger.atlassian.urls import PageAddress
from whyledger.db.database import Tx
from whyledger.documents.markdown.parse import public_title
from whyledger.documents.markdown.parts import accounts_in
from whyledger.documents.markdown.storage_reader import read_page
from whyledger.documents.outline import Outline
from whyledger.documents.prose import escaped
from whyledger.documents.remote_edits import applied
from whyledger.errors import Conflict, Invalid
from whyledger.limits import one_line
from whyledger.publishing import changes, kept_parts, page_copies, publications, syncs, targets
from whyledger.publishing.items import Item, render
from whyledger.publishing.page_bodies import has_title_heading, without_footer, write_of
from whyledger.publishing.page_copies import PageCopy
from whyledger.publishing.publications import Row
from whyledger.publishing.pulls import Found, RemoteText
from whyledger.publishing.targets import ConfluenceTarget
from whyledger.publishing.writer_calls import Site
from whyledger.services import Services


def find(site: Site, address: PageAddress) -> Found:
    page_id = address.page_id
    if page_id is None:
        space = site.ask(page_skills.CHECK_SPACE, page_skills.SpaceQuery(key=address.space or ""))
        query = page_skills.TitleQuery(space_id=space.space_id, title=address.title or "")
        titled = site.ask(page_skills.FIND_PAGE, query).found
        page_id = titled.page_id if titled else None
    page = _fetch(site, page_id) if page_id else None
    if page is None or page.state == "gone":
        raise Invalid(
            "url: there is no such page, or it is deleted or hidden from this account.",
            code="no_such_page",
        )
    key = site.ask(page_skills.READ_SPACE_KEY, page_skills.SpaceRef(space_id=page.space_id)).key
    target = ConfluenceTarget(space=key)
    destination, body = targets.destination(site.name, target), without_footer(page.body or "")
    text, parts = read_page(body, _names(site, body))
    text = text or f"# {escaped(one_line(page.title))}\n"

    def attach(tx: Tx, artifact: ArtifactRow) -> None:
        if page.state == "archived":
            raise Conflict(
                f"“{page.title}” is archived, so it cannot be updated. Restore it in Confluence, "
                "or bring it in as a source.",
                code="archived",
            )
        item = _item(tx, artifact, artifact.version)
        row = Row(
            artifact_id=artifact.artifact_id,
            destination=destination,
            item_id=item.item_id,
            kind="page",
            title=item.title,
            position=0,
            marker=markers.marker(artifact.artifact_id, item.item_id),
            state="published",
        )
        copy = PageCopy(title=artifact.title, content=text, page_title=page.title, body=body)
        kept_parts.add(tx, artifact, parts)
        _mark_seen(tx, artifact, row, page, copy, changes.digest(item))
        publications.mark_live(tx, artifact)

    ids = [page.page_id]
    return Found(
        page.title, text, "confluence", target.config(), destination, ids, attach, page.url
    )


def read(services: Services, site: Site, artifact: ArtifactRow) -> RemoteText:
    with services.db.autocommit() as tx:
        row = _row_of(tx, artifact)
        seen = page_copies.of(tx, artifact, row) or _as_published(tx, artifact)
    page = _fetch(site, row.external_id or "")
    if page is None or page.state != "current":
        what = "is archived" if page and page.state == "archived" else "is deleted, or hidden"
        raise Conflict(f"Its page {what}, so there is nothing to pull.", code="missing")
    body = without_footer(page.body or "")
    names = _names(site, seen.body + body)
    before, (after, parts) = read_page(seen.body, names)[0], read_page(body, names)
    title = seen.title if page.title == seen.page_title else one_line(page.title)
    if title != seen.title and has_title_heading(seen.content, seen.body, public_title(seen.title)):
        before = f"# {escaped(public_title(seen.title))}\n\n{before}"
        after = f"# {escaped(title)}\n\n{after}"
    theirs = applied(seen.content, before, after)

    def mark_seen(tx: Tx, artifact: ArtifactRow, is_same: bool) -> None:
        now = _row_of(tx, artifact)
        if (now.written, now.in_doubt) != (row.written, row.in_doubt):
            raise Conflict("It was published or pulled while this pull read it. Pull again.")
        digest = ""
        if is_same:
            digest = changes.digest(_item(tx, artifact, artifact.version))
        elif now.written and (theirs, title) == (seen.content, seen.title):
            digest = now.written.digest
        copy = PageCopy(title=title, content=theirs, page_title=page.title, body=body)
        kept_parts.add(tx, artifact, parts)
        _mark_seen(tx, artifact, now, page, copy, digest)

    return RemoteText(seen.content, theirs, seen.title, title, mark_seen)


def _mark_seen(
    tx: Tx, artifact: ArtifactRow, row: Row, page: Page, copy: PageCopy, digest: str
) -> None:
    page_copies.add(tx, artifact, copy)
    row = row.found_at(page.page_id, page.url)
    row = row.arrived(write_of(copy, digest, page.version, page.page_id))
    publications.save(tx, [row.finished()])


def _fetch(site: Site, page_id: str) -> Page | None:
    query = page_skills.PagesQuery(page_ids=[page_id], with_bodies=True)
    return next(iter(site.ask(page_skills.READ_PAGES, query).pages), None)


def _names(site: Site, body: str) -> dict[str, str]:
    """A mention is kept whether or not this account may look up its name."""
    if accounts := accounts_in(body):
        with suppress(SiteError):
            return site.ask(page_skills.READ_NAMES, page_skills.Accounts(ids=accounts)).names
    return {}


def _row_of(tx: Tx, artifact: ArtifactRow) -> Row:
    if published := syncs.published(tx, artifact):
        return published.rows[0]
    raise Conflict("This document has no page to pull from.", code="not_published")


def _as_published(tx: Tx, artifact: ArtifactRow) -> PageCopy:
    number = publications.live(tx, [artifact])[0].live_version or artifact.version
    version, item = versions.get(tx, artifact, number), _item(tx, artifact, number)
    return PageCopy(
        title=version.title, content=version.content, page_title=item.title, body=str(item.body)
    )


def _item(tx: Tx, artifact: ArtifactRow, number: int) -> Item:
    version, cited = versions.get(tx, artifact, number), citations.of_version(tx, artifact, number)
    outline, kind = Outline.model_validate(version.outline), artifact.artifact_type
    return render(kind, "confluence", version.title, version.content, outline, cited).items[0]
