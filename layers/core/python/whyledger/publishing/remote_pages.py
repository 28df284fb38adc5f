"""How published pages stand in Confluence."""

from collections.abc import Sequence
from datetime import UTC, datetime

from whyledger.atlassian import page_skills
from whyledger.atlassian.page_skills import Page
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.remote import Remote, RemoteState
from whyledger.publishing.writer_calls import Site

_BODIES_A_CALL = 10


def remote_states(site: Site, rows: Sequence[Row]) -> dict[str, RemoteState]:
    """By page id. Bodies are read for a few pages, or else for those that may have changed."""
    written = {row.external_id: row.written for row in rows if row.external_id}
    found = _read(site, list(written), with_bodies=len(written) <= _BODIES_A_CALL)
    changed = [
        page_id
        for page_id, page in found.items()
        if page.body is None and _state(written[page_id], page) == "edited"
    ]
    for start in range(0, len(changed), _BODIES_A_CALL):
        found |= _read(site, changed[start : start + _BODIES_A_CALL], with_bodies=True)
    return {page_id: _state(write, found.get(page_id)) for page_id, write in written.items()}


def _read(site: Site, page_ids: list[str], *, with_bodies: bool) -> dict[str, Page]:
    query = page_skills.PagesQuery(page_ids=page_ids, with_bodies=with_bodies)
    return {page.page_id: page for page in site.ask(page_skills.READ_PAGES, query).pages}


def _state(written: Write | None, page: Page | None) -> RemoteState:
    from whyledger.publishing import page_bodies

    if page is None or page.state != "current":
        return "archived" if page and page.state == "archived" else "gone"
    return "edited" if page_bodies.is_edited(written, page) else "same"


def checked(row: Row, page: Page) -> Remote:
    return Remote(state=_state(row.written, page), checked_at=datetime.now(UTC))
