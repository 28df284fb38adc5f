"""Bring one Confluence page up to date, without overwriting anyone unasked."""

from collections.abc import Callable

from whyledger.atlassian import markers, page_skills
from whyledger.atlassian.page_skills import Page
from whyledger.publishing import changes
from whyledger.publishing.items import Item
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.targets import ConfluenceTarget
from whyledger.publishing.writer_calls import Writer


def send_page(
    writer: Writer,
    row: Row,
    item: Item,
    target: ConfluenceTarget,
    space_id: str,
    holder_of: Callable[[str], str | None],
) -> Row:
    """The row once the page holds `item`. Raises `Blocked` or `SiteError` if it does not yet.

    `holder_of` gives the title of another document that has published a page.
    """
    digest, body = changes.digest(item), changes.page_body(item, row.marker)
    page = _existing(writer, row, item, target, space_id)
    if page is None:
        write = Write(digest=digest, version=1, title=item.title)
        new = page_skills.NewPage(
            space_id=space_id, parent_page_id=target.parent_page_id, title=item.title, body=body
        )
        return _arrived(row, write, writer.write(row, write, page_skills.CREATE_PAGE, new))

    row = _caught_up(writer, row, page)
    if row.external_id == page.page_id and row.holds(digest):
        return row
    if page.title != item.title:
        _require_free_title(writer, page, item.title)
    problem = _objection(row, page, digest, holder_of(page.page_id))
    if problem and row.answered(problem.seen) != "overwrite":
        raise Blocked(problem)
    write = Write(digest=digest, version=page.version + 1, page_id=page.page_id)
    update = page_skills.PageUpdate(
        page_id=page.page_id, replaces_version=page.version, title=item.title, body=body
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
    return page.created_by_us and (page.stamp or "").startswith(row.marker)


def _caught_up(writer: Writer, row: Row, page: Page) -> Row:
    """Adopt a write of ours that arrived although its answer did not."""
    write = row.in_doubt
    if (
        write
        and page.stamp == markers.stamp(row.marker, write.digest)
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


def _objection(row: Row, page: Page, digest: str, holder: str | None) -> PublishProblem | None:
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
    elif row.written is None or row.written.version != page.version:
        code = "edited"
        detail = (
            f"Someone edited “{page.title}” in Confluence since it was published. Copy what should "
            "stay into this document, then overwrite the page; its history keeps their version."
        )
    elif page.open_comments:
        code = "open_comments"
        detail = "Pull the comments in as a revision request, resolve them, or overwrite the page."
    else:
        return None
    if count := len(page.open_comments):
        plural = "s" * (count > 1)
        warning = f"Publishing would detach {count} open inline comment{plural} on the page."
        detail = f"{warning} {detail}" if code == "open_comments" else f"{detail} {warning}"
    comment_ids = [comment.comment_id for comment in page.open_comments]
    return PublishProblem(
        code=code,
        detail=detail,
        ways_out=["overwrite"],
        comments=page.open_comments,
        url=page.url,
        seen=markers.digest(page.page_id, page.version, comment_ids, digest),
    )


def _arrived(row: Row, write: Write, page: Page) -> Row:
    return row.but(external_id=page.page_id, external_url=page.url, written=write, in_doubt=None)
