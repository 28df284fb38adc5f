"""How published pages stand in Confluence."""

from collections.abc import Sequence

from whyledger.atlassian.page_skills import READ_PAGE, PageQuery
from whyledger.publishing.publications import Row
from whyledger.publishing.remote import RemoteState
from whyledger.publishing.writer_calls import Site


def remote_states(site: Site, rows: Sequence[Row]) -> dict[str, RemoteState]:
    states: dict[str, RemoteState] = {}
    for row in rows:
        page = site.ask(READ_PAGE, PageQuery(page_id=row.reference)).found
        same = page and row.written and row.written.version == page.version
        states[row.reference] = "same" if same else "edited" if page else "gone"
    return states
