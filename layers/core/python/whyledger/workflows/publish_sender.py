"""The publish machine's work on the site: check it, then send the items a batch at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from whyledger.actions.publish import require_current
from whyledger.answers.publish_views import rendered
from whyledger.answers.story_changes import StoryChanges
from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian.skills import SiteError, SiteFailure
from whyledger.db.database import Tx
from whyledger.documents.markdown.parse import public_title
from whyledger.errors import Conflict, Invalid, Overtaken
from whyledger.ledger import runs
from whyledger.publishing import (
    attempts,
    changes,
    checks,
    claims,
    closing,
    follow_ups,
    issue_links,
    publications,
)
from whyledger.publishing.change_notes import ChangeNote
from whyledger.publishing.issues import IssueSender
from whyledger.publishing.items import Item, Rendered
from whyledger.publishing.jira_writer import JiraWriter
from whyledger.publishing.pages import send_page
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.publications import Row
from whyledger.publishing.target_choice import target_of
from whyledger.publishing.targets import ConfluenceTarget, JiraTarget
from whyledger.publishing.tickets import Follows
from whyledger.publishing.writer_calls import Writer, site_in
from whyledger.services import Services
from whyledger.workflows.publish_links import links_to_page
from whyledger.workflows.steps import Progress

BATCH_SECONDS = 45
LEASE_SECONDS = 360
"""Outlasts the timeout of the check and send steps, and the longest pause."""
LONGEST_PAUSE = 300
MOST_NOTES = 50
PAUSES = (1, 2, 4, 8)
RATE_LIMIT_PAUSES = (*PAUSES, 16, 32, 64)


class Sender:
    """One step's view of an attempt. It lives no longer than the step."""

    artifact: ArtifactRow

    def __init__(self, services: Services, run: runs.Run) -> None:
        self.services, self.run = services, run
        self.deadline = time.monotonic() + BATCH_SECONDS
        with self._held() as tx:
            self.attempt = attempt = attempts.started(tx, self.artifact)
            self.rows = publications.at(tx, self.artifact, attempt.destination)
            self.prd = attempts.prd_for(tx, self.artifact, attempt.site)
            self.site = site_in(services, tx, self.artifact.access)
        self.target = target_of(self.artifact)
        self.writer = Writer(self.site, self._save)

    @cached_property
    def jira(self) -> JiraWriter:
        assert isinstance(self.target, JiraTarget)
        return JiraWriter(self.writer, self.target, self.rows, self._note)

    @cached_property
    def document(self) -> Rendered:
        try:
            with self.services.db.autocommit() as tx:
                return rendered(tx, self.artifact)
        except Invalid as error:  # approved before an upgrade that reads it more strictly
            raise Blocked(PublishProblem(code=error.code, detail=error.detail)) from error

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.item_id: item for item in self.document.items}

    def check(self) -> Progress:
        """If nothing is found wrong, lay out a row for each item, and only then start sending."""
        attempt = self.attempt
        try:
            self._require_same_site()
            self._require_current()
            items = list(self.items.values())
            attempt.setup = checks.check(self.site, items, self.target)
        except (Blocked, SiteError) as error:
            return self._setback(error, None)
        rows = changes.plan(self.run.subject_id, attempt.destination, items, self.rows, self.target)
        if any(row.kind in ("epic", "story") and not row.external_id for row in rows):
            with self.services.db.autocommit() as tx:
                repeats = claims.repeated(tx, self.artifact, attempt.destination)
            rows, attempt.problem = claims.with_questions(rows, repeats)
        attempt.notes, attempt.tries, attempt.linked = list(attempt.setup.notes), 0, 0
        if left_out := self.document.left_out:
            more = f" The preview lists {len(left_out) - 1} more." * (len(left_out) > 1)
            attempt.notes.append(left_out[0] + more)
        with self._held() as tx:
            if publications.at(tx, self.artifact, attempt.destination) != self.rows:
                raise Overtaken("Another delivery of this step has moved on.")
            publications.replace(tx, self.artifact, attempt.destination, rows)
            attempts.save(tx, attempt)
            access, product = self.artifact.access, self.artifact.publish_target
            attempts.remember_target(tx, access, attempt.site, product, self.target)
            self.rows = publications.at(tx, self.artifact, attempt.destination)
        return Progress("record_failure") if attempt.problem else self.send()

    def send(self) -> Progress:
        """Send items in order until the batch's time is up or one cannot go on."""
        for row in list(self.rows.values()):
            if row.state not in ("pending", "sending", "unknown"):
                continue
            try:
                self._require_same_site()
                self._save(self._sent(row).finished(), progress=True)
            except (Blocked, SiteError) as error:
                if error.code == "refused" and (epic := self._epic_astray(row)):
                    self._save(epic)
                    return Progress("send")
                outcome = self._setback(error, self.rows[row.item_id])
                # Issues that are someone's work are gathered, so that the PM answers all at once.
                if not (isinstance(error, Blocked) and "keep" in error.problem.ways_out):
                    return outcome
            if time.monotonic() > self.deadline:
                return Progress("send")
        return self._link()

    def _link(self) -> Progress:
        """Once every issue exists, see to the links between them, and to the removed stories."""
        attempt = self.attempt
        for step in self._link_steps()[attempt.linked :]:
            try:
                self._require_same_site()
                step()
            except (Blocked, SiteError) as error:
                pause = (
                    _pause(error.failure, attempt.tries) if isinstance(error, SiteError) else None
                )
                if pause is not None or isinstance(self.target, JiraTarget):
                    return self._setback(error, None, again="send")
                # Trouble with Jira is no reason to call a page unpublished.
                self._note(f"Not every issue could be linked to this page. {error.detail}")
                if error.code != "not_found":
                    break
            attempt.linked, attempt.tries = attempt.linked + 1, 0
            if time.monotonic() > self.deadline:
                self._note()
                return Progress("send")
        self._note(*changes.removal_notes(x for x in self.rows.values() if x.state == "removed"))
        stopped = any(row.state in ("stopped", "failed") for row in self.rows.values())
        return Progress("record_failure" if stopped else "record")

    def _sent(self, row: Row) -> Row:
        item, setup = self.items[row.item_id], self.attempt.setup
        if setup is None:
            raise Overtaken("A newer attempt has not been checked yet.")
        if isinstance(self.target, ConfluenceTarget):
            db, artifact = self.services.db, self.artifact
            return send_page(db, artifact, self.writer, row, item, self.target, setup)
        source = f"“{public_title(self.artifact.title)}”, version {self.artifact.version}"
        return IssueSender(
            self.jira,
            item,
            setup.forms[item.kind],
            self.artifact.version,
            source,
            self._live_version,
            self._changes_since,
            self._hand_over,
        ).send(row)

    def _live_version(self, row: Row) -> int | None:
        with self.services.db.autocommit() as tx:
            live = publications.live(tx, [self.artifact])
        return next((x.live_version for x in live if x.item_id == row.item_id), None)

    def _changes_since(self, item: Item, issue: Follows, told: int | None) -> ChangeNote:
        with self.services.db.autocommit() as tx:
            return StoryChanges(tx, self.artifact, rendered).since(item, issue, told)

    def _hand_over(self, aside: Row, successor: Row) -> Row:
        item_id = aside.item_id
        apart = follow_ups.id_apart(item_id, aside.external_id)
        with self._held() as tx:
            self._replace(tx, aside)
            publications.rename(tx, aside, apart)
            if successor.item_id != item_id:
                publications.rename(tx, successor, item_id)
            last = max(row.position for row in self.rows.values())
            aside = aside.but(item_id=apart, position=last + 1, problem=None, answer=None)
            del self.rows[successor.item_id]
            self.rows[item_id] = successor = successor.but(item_id=item_id)
            self.rows.update({apart: aside} if aside.external_id else {})
            publications.replace(tx, self.artifact, aside.destination, list(self.rows.values()))
        return successor

    def _epic_astray(self, story: Row) -> Row | None:
        """An unchanged epic is skipped unread, so only its story's refusal shows it has gone."""
        epic = self.rows.get(self.items[story.item_id].epic_item_id or "")
        if epic and epic.external_id:
            with suppress(SiteError):
                found = self.jira.read(epic.reference)
                if found is None:
                    return epic.to_be_reread().but(state="pending")
                if found.key != epic.external_id:
                    return epic.found_at(found.key, found.url, found.issue_id)
        return None

    def _link_steps(self) -> list[Callable[[], object]]:
        rows = sorted(self.rows.values(), key=lambda row: row.item_id)
        if isinstance(self.target, ConfluenceTarget):
            return links_to_page(self.services.db, self.site, self.artifact, rows[0])
        return [partial(self._link_issue, row) for row in rows if row.external_id]

    def _link_issue(self, row: Row) -> None:
        if row.state in ("published", "kept"):
            row = issue_links.with_prd_link(self.jira, row, self.prd)
        if row.state in ("published", "removed"):
            row = issue_links.with_issue_links(self.jira, row, self.items.get(row.item_id))
        if row.state == "removed":
            closing.as_removed(self.jira, row)

    def _require_current(self) -> None:
        """A decision may have changed while this publish waited for the site, or for a restart."""
        try:
            with self.services.db.autocommit() as tx:
                require_current(tx, self.artifact)
        except Conflict as error:
            raise Blocked(PublishProblem(code=error.code, detail=error.detail)) from error

    def _require_same_site(self) -> None:
        if self.site.name != self.attempt.site:
            detail = "The Atlassian site was changed during publishing. Retry to use the new one."
            raise Blocked(PublishProblem(code="site_changed", detail=detail))

    def _setback(
        self, error: Blocked | SiteError, row: Row | None, again: str = "check"
    ) -> Progress:
        """Pause and try again if that can help; otherwise record why it cannot."""
        attempt, pause = self.attempt, None
        if isinstance(error, Blocked):
            problem, state = error.problem, "stopped" if error.problem.ways_out else "failed"
        else:
            pause = _pause(error.failure, attempt.tries)
            problem = _problem(error.failure, row)
            state = "unknown" if row and row.in_doubt else "failed"
        with self._held() as tx:
            if pause is None:
                attempt.problem, attempt.tries = problem, 0
                row = row and row.but(state=state, problem=problem, answer=None)
            else:
                attempt.tries += 1
                row = row and row.but(state="unknown" if row.in_doubt else "pending")
            attempts.save(tx, attempt)
            if row:
                self._replace(tx, row)
        if pause is None:
            return Progress("record_failure")
        return Progress("send" if row else again, pause)

    def _note(self, *notes: str) -> None:
        self.attempt.notes = list(dict.fromkeys([*self.attempt.notes, *notes]))[:MOST_NOTES]
        with self._held() as tx:
            attempts.save(tx, self.attempt)

    def _save(self, row: Row, *, progress: bool = False) -> None:
        with self._held() as tx:
            self._replace(tx, row)
            if progress and self.attempt.tries:
                self.attempt.tries = 0
                attempts.save(tx, self.attempt)

    def _replace(self, tx: Tx, row: Row) -> None:
        """A step that is delivered twice has one epoch; only the copy that is first goes on."""
        if publications.stored(tx, row) != self.rows[row.item_id]:
            raise Overtaken("Another delivery of this step has moved on.")
        publications.save(tx, [row])
        self.rows[row.item_id] = row

    @contextmanager
    def _held(self) -> Iterator[Tx]:
        """A transaction that commits only if this execution still has the work."""
        with self.services.db.transaction() as tx:
            self.artifact = store.get_for(tx, self.run.user_id, self.run.subject_id, lock=True)
            if self.artifact.status != "publishing":
                raise Overtaken("The artifact is no longer being published.")
            runs.hold(tx, self.run, LEASE_SECONDS)
            yield tx


def _pause(failure: SiteFailure, tries: int) -> int | None:
    pauses = RATE_LIMIT_PAUSES if failure.code == "rate_limited" else PAUSES
    if failure.outcome == "refused" or tries >= len(pauses):
        return None
    pause = pauses[tries] if failure.retry_after is None else failure.retry_after
    return pause if pause <= LONGEST_PAUSE else None


def _problem(failure: SiteFailure, row: Row | None) -> PublishProblem:
    detail = f"“{row.title}”: {failure.cause}" if row else failure.cause
    if failure.retry_after:
        detail += f" It asks for a wait of {failure.retry_after} seconds."
    if row and row.in_doubt and row.kind != "page" and row.external_id is None:
        detail += " It may exist: retry to look again, link its key, or have it created."
        return PublishProblem(code="unknown", detail=detail, ways_out=["link", "create"])
    if failure.outcome != "refused":
        detail += " Retry when you are ready; nothing will be created twice."
    return PublishProblem(code=failure.code, detail=detail)
