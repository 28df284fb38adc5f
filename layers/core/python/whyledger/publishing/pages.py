"""Bring one Confluence page up to date, without overwriting anyone unasked."""

from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import markers, page_skills
from whyledger.atlassian.page_skills import Page
from whyledger.atlassian.page_text import storage_text
from whyledger.db.database import Database
from whyledger.documents.markdown.storage_losses import comment_refs
from whyledger.publishing import changes, claims, page_bodies, page_copies, remote_pages
from whyledger.publishing.checks import Setup
from whyledger.publishing.items import Item
from whyledger.publishing.page_bodies import PageText
from whyledger.publishing.page_copies import PageCopy
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.targets import ConfluenceTarget
from whyledger.publishing.writer_calls import Writer


def send_page(
    db: Database,
    artifact: ArtifactRow,
    writer: Writer,
    row: Row,
    item: Item,
    target: ConfluenceTarget,
    setup: Setup,
) -> Row:
    """The row once the page holds `item`. Raises `Blocked` or `SiteError` if it does not yet."""
    digest = changes.digest(item)
    page = _existing(writer, row, item, target, setup.space_id)
    row = _caught_up(writer, row, page) if page else row
    is_own = page is not None and page.page_id == row.external_id
    with db.autocommit() as tx:
        text = PageText.of(tx, artifact, item, row if is_own else None)
        held = claims.claims_on(tx, artifact, row.destination, [page.page_id]) if page else []

    def prepared(copy: PageCopy) -> tuple[Write, str]:
        with db.transaction() as tx:
            page_copies.add(tx, artifact, copy)
        version, page_id = (page.version + 1, page.page_id) if page else (1, None)
        write = page_bodies.write_of(copy, digest, version, page_id)
        write.fields["author"] = setup.account_id
        return write, text.body(copy, row.marker)

    if page is None:
        write, body = prepared(text.copy(None))
        new = page_skills.NewPage(
            space_id=setup.space_id,
            parent_page_id=target.parent_page_id,
            title=item.title,
            body=body,
        )
        return _arrived(row, write, writer.write(row, write, page_skills.CREATE_PAGE, new))

    if is_own and row.written and not row.in_doubt and row.written.digest == digest:
        return row.found_at(page.page_id, page.url).but(remote=remote_pages.checked(row, page))
    if page.title != text.page_title:
        _require_free_title(writer, page, text.page_title)
    if not is_own or page_bodies.is_untouched(text, row.written, page):
        copy = text.expected()
    else:
        copy = text.copy(page_bodies.without_footer(page.body or ""))
    # A comment that was there when the page was last seen, and that stays attached, is no news.
    settled = comment_refs(text.seen.body) & comment_refs(copy.body) if text.seen else set()
    page.open_comments = [each for each in page.open_comments if each.marker_ref not in settled]
    problem = _objection(row, page, copy, digest, held[0].holder.title if held else None)
    if problem and row.answered(problem.seen) != "overwrite":
        raise Blocked(problem)
    write, body = prepared(copy)
    update = page_skills.PageUpdate(
        page_id=page.page_id, replaces_version=page.version, title=copy.page_title, body=body
    )
    return _arrived(row, write, writer.write(row, write, page_skills.UPDATE_PAGE, update))


def _existing(
    writer: Writer, row: Row, item: Item, target: ConfluenceTarget, space_id: str
) -> Page | None:
    """The page that this item would replace, whoever wrote it."""
    doubt = row.in_doubt or Write(digest="")
    if page_id := target.page_id or row.external_id or doubt.page_id:
        page = writer.ask(page_skills.READ_PAGE, page_skills.PageQuery(page_id=page_id)).found
        if page_id == target.page_id != row.external_id and (not page or page.space_id != space_id):
            detail = f"The space {target.space} has no page {page_id} to take over. Check page_id."
            raise Blocked(PublishProblem(code="no_such_page", detail=detail))
        if page is None:
            detail = (
                f"The page {page_id} was archived or deleted, or is hidden from this account. "
                "Restore it and retry, or create it anew."
            )
            raise Blocked(PublishProblem(code="missing", detail=detail, ways_out=["create"]))
        return page
    # A create that got no answer may have carried the title of an earlier version.
    if doubt.title and doubt.title != item.title:
        earlier = _titled(writer, space_id, doubt.title)
        if earlier and _is_ours(row, earlier):
            return earlier
    return _titled(writer, space_id, item.title)


def _titled(writer: Writer, space_id: str, title: str) -> Page | None:
    return writer.ask(
        page_skills.FIND_PAGE, page_skills.TitleQuery(space_id=space_id, title=title)
    ).found


def _is_ours(row: Row, page: Page) -> bool:
    """A colleague's copy of our page carries the marker too, so the author must match."""
    sender = row.in_doubt and row.in_doubt.fields.get("author")
    is_by_sender = page.author_id == sender if sender else page.created_by_us
    return is_by_sender and (markers.stamp_in(page.body or "") or "").startswith(row.marker)


def _caught_up(writer: Writer, row: Row, page: Page) -> Row:
    """Adopt a write of ours that arrived although its answer did not."""
    write = row.in_doubt
    if (
        write
        and markers.stamp_in(page.body or "") == markers.stamp(row.marker, write.digest)
        and page.version >= (write.version or 1)
        and (page.page_id == write.page_id or _is_ours(row, page))
    ):
        row = _arrived(row, write, page)
        writer.save(row)
    return row


def _require_free_title(writer: Writer, page: Page, title: str) -> None:
    other = _titled(writer, page.space_id, title)
    if other and other.page_id != page.page_id:
        detail = f"Another page in the space is called “{title}”. Rename one of the two."
        raise Blocked(PublishProblem(code="title_taken", detail=detail, url=other.url))


def _objection(
    row: Row, page: Page, copy: PageCopy, digest: str, holder: str | None
) -> PublishProblem | None:
    if holder:
        code = "page_exists"
        detail = (
            f"The page “{page.title}” was published from another document, “{holder}”. Confirm "
            "that this one takes it over, and the other lets go of it; or choose another title."
        )
    elif row.external_id != page.page_id:
        code = "page_exists"
        detail = (
            f"The space already has the page “{page.title}”, which this document did not create. "
            "Confirm that it should be taken over and its text replaced, or choose another title."
        )
    elif page_bodies.is_edited(row.written, page):
        code = "edited"
        detail = (
            f"Someone edited “{page.title}” in Confluence since it was last published or pulled. "
            "Pull their edits in, or overwrite the page; its history keeps their version."
        )
    elif page.open_comments:
        code = "open_comments"
        detail = "Pull the comments in as a revision request, resolve them, or overwrite the page."
    else:
        return None
    if comments := page.open_comments:
        kept = comment_refs(copy.body)
        detached = sum(each.marker_ref not in kept for each in comments)
        count = detached or len(comments)
        counted = f"{count} open inline comment{'s' * (count > 1)}"
        warning = (
            f"Publishing would detach {counted} on the page."
            if detached
            else f"The page has {counted}, which would stay attached."
        )
        detail = f"{warning} {detail}" if code == "open_comments" else f"{detail} {warning}"
    words = storage_text(page.body or "").split()
    comment_ids = [comment.comment_id for comment in page.open_comments]
    return PublishProblem(
        code=code,
        detail=detail,
        ways_out=["overwrite"],
        comments=page.open_comments,
        url=page.url,
        seen=markers.digest(page.page_id, page.version, page.title, words, comment_ids, digest),
    )


def _arrived(row: Row, write: Write, page: Page) -> Row:
    if row.external_id != page.page_id:
        row = row.relinked(page.page_id)
    return row.arrived(write).found_at(page.page_id, page.url)
