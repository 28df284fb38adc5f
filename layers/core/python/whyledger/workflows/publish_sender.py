"""The publish machine's work on the site: check it, then send the items a batch at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from whyledger.actions.publish import require_current
from whyledger.answers.publish_views import rendered
from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import issue_skills
from whyledger.atlassian.skills import SiteError, SiteFailure
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Invalid, Overtaken
from whyledger.ledger import runs
from whyledger.publishing import attempts, changes, checks, claims, publications
from whyledger.publishing.issues import send_issue
from whyledger.publishing.items import Item, Rendered
from whyledger.publishing.pages import send_page
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.publications import Row
from whyledger.publishing.target_choice import target_of
from whyledger.publishing.targets import ConfluenceTarget
from whyledger.publishing.writer_calls import Writer, site_for
from whyledger.services import Services
from whyledger.workflows.steps import Progress

BATCH_SECONDS = 45
LEASE_SECONDS = 360
"""Outlasts the timeout of the check and send steps, and the longest pause."""
LONGEST_PAUSE = 300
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
            self.site = site_for(services, tx, run.user_id)
        self.target = target_of(self.artifact)
        self.writer = Writer(self.site, self._save)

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
        prd_url = self.prd.url if self.prd else None
        rows = changes.plan(
            self.run.subject_id, attempt.destination, items, self.rows, self.target, prd_url
        )
        if any(row.kind in ("epic", "story") and not row.external_id for row in rows):
            with self.services.db.autocommit() as tx:
                repeats = claims.repeated(tx, self.artifact, attempt.destination)
            rows, attempt.problem = claims.with_questions(rows, repeats)
        gone = [changes.removal_note(row) for row in rows if row.state == "removed"]
        attempt.notes, attempt.tries = attempt.setup.notes + gone, 0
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
                self._save(self._linked(self._sent(row)).finished(), progress=True)
            except (Blocked, SiteError) as error:
                if error.code == "refused" and (epic := self._vanished_epic(row)):
                    self._save(epic.to_be_reread().but(state="pending"))
                    return Progress("send")
                outcome = self._setback(error, self.rows[row.item_id])
                # Issues that are someone's work are gathered, so that the PM answers all at once.
                if not (isinstance(error, Blocked) and "keep" in error.problem.ways_out):
                    return outcome
            if time.monotonic() > self.deadline:
                return Progress("send")
        stopped = any(row.state in ("stopped", "failed") for row in self.rows.values())
        return Progress("record_failure" if stopped else "record")

    def _sent(self, row: Row) -> Row:
        item, setup = self.items[row.item_id], self.attempt.setup
        if setup is None:
            raise Overtaken("A newer attempt has not been checked yet.")
        if isinstance(self.target, ConfluenceTarget):
            return send_page(self.writer, row, item, self.target, setup.space_id, self._holder_of)
        parent = changes.parent_key(item, self.rows, self.target)
        return send_issue(
            self.writer, row, item, parent, self.target.project, setup.forms[item.kind]
        )

    def _vanished_epic(self, story: Row) -> Row | None:
        """An unchanged epic is skipped unread, so only its story's refusal shows it is gone."""
        epic = self.rows.get(self.items[story.item_id].epic_item_id or "")
        if epic and epic.external_id:
            query = issue_skills.IssueQuery(key=epic.external_id)
            with suppress(SiteError):
                return None if self.writer.ask(issue_skills.READ_ISSUE, query).found else epic
        return None

    def _linked(self, row: Row) -> Row:
        if self.prd is None or row.external_id is None or row.linked_to == self.prd.url:
            return row
        self._save(row.but(state="pending"))
        link = issue_skills.IssueLink(key=row.external_id, url=self.prd.url, title=self.prd.title)
        try:
            self.writer.ask(issue_skills.LINK_ISSUE, link)
        except SiteError as error:
            if error.code not in ("forbidden", "not_found", "refused"):
                raise SiteError(
                    "resend", error.code, error.detail, error.failure.retry_after
                ) from error
            # A site can have linking turned off, which is no reason to hold the stories back.
            note = f"Not every issue could be linked to the PRD. {error.detail}"
            if note not in self.attempt.notes:
                self.attempt.notes.append(note)
                with self._held() as tx:
                    attempts.save(tx, self.attempt)
            return row
        return row.but(linked_to=self.prd.url)

    def _holder_of(self, page_id: str) -> str | None:
        with self.services.db.autocommit() as tx:
            found = claims.claims_on(tx, self.artifact, self.attempt.destination, [page_id])
        return found[0].holder.title if found else None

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

    def _setback(self, error: Blocked | SiteError, row: Row | None) -> Progress:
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
        return Progress("send" if row else "check", pause)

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
