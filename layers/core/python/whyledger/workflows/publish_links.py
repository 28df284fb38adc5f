"""Link the issues that were published before their PRD to its page."""

from collections.abc import Callable
from functools import partial

from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import issue_skills
from whyledger.db.database import Database
from whyledger.publishing import attempts, publications
from whyledger.publishing.attempts import PublishedPrd
from whyledger.publishing.publications import Row
from whyledger.publishing.writer_calls import Site


def links_to_page(
    db: Database, site: Site, prd: ArtifactRow, page: Row
) -> list[Callable[[], object]]:
    """A call for each issue that belongs to this PRD, in an order that does not change."""
    with db.autocommit() as tx:
        issues = attempts.issues_of(tx, prd, site.name)
    link = PublishedPrd(title=page.title, url=page.external_url or "")
    return [partial(_link, db, site, prd, link, row) for row in issues]


def _link(db: Database, site: Site, prd: ArtifactRow, page: PublishedPrd, row: Row) -> None:
    if row.linked_to == page.url:
        return
    link = issue_skills.IssueLink(key=row.reference, url=page.url, title=page.title)
    site.ask(issue_skills.LINK_ISSUE, link)
    with db.transaction() as tx:
        backlog = store.get(tx, prd.access, row.artifact_id, lock=True)
        now = publications.stored(tx, row)
        # A backlog's own publish writes its rows, and will make the same link.
        if backlog.status != "publishing" and now and now.reference == row.reference:
            publications.save(tx, [now.but(linked_to=page.url)])
