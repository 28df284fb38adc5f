"""How far the work on a backlog's issues has come, as of the latest sync."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import store, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.projects.access import Access
from whyledger.publishing import publications
from whyledger.publishing.publications import Publication
from whyledger.publishing.remote import Progress


class EpicStatus(DeferredModel):
    epic: Publication | None = Field(description="Null for the issues that are in no epic here.")
    progress: Progress
    stories: list[Publication]


class TicketStatus(DeferredModel):
    artifact_id: UUID
    title: str
    progress: Progress = Field(description="Of all its stories.")
    checked_at: datetime | None = Field(description="Of the issue that was checked longest ago.")
    epics: list[EpicStatus]

    def text(self) -> str:
        """For a model or a terminal. Titles, statuses and names in it are other people's text."""
        if not self.epics:
            return f"“{self.title}” has no issues in Jira."
        checked = self.checked_at and self.checked_at.astimezone()
        at = f"checked {checked:%Y-%m-%d %H:%M %Z}" if checked else "never checked"
        return "\n".join([f"“{self.title}”: {self.progress.text()} ({at}).", *self._lines()])

    def _lines(self) -> Iterator[str]:
        for each in self.epics:
            yield f"{_line(each.epic) if each.epic else 'In no epic'}; {each.progress.text()}"
            yield from (f"- {_line(story)}" for story in each.stories)
            if each.epic and each.epic.remote and (added := each.epic.remote.added):
                yield f"- Added in Jira, and not in this document: {', '.join(added)}"


def of(tx: Tx, access: Access, artifact_id: UUID) -> TicketStatus:
    return _status(tx, store.get(tx, access, artifact_id))


def in_project(tx: Tx, access: Access) -> list[TicketStatus]:
    """Of each artifact that has issues."""
    rows = [each for each in store.all_in(tx, access) if each.publish_target == "jira"]
    return [status for row in rows if (status := _status(tx, row)).epics]


def _status(tx: Tx, artifact: ArtifactRow) -> TicketStatus:
    published = publications.of_artifacts(tx, [artifact])[artifact.artifact_id]
    issues = [each for each in published if each.kind != "page" and each.external_id]
    epics = {each.item_id: each for each in issues if each.kind == "epic"}
    stories = [each for each in issues if each.kind != "epic"]
    epic_of = _epic_ids(tx, artifact) if epics and stories else {}
    groups: dict[str | None, list[Publication]] = {epic_id: [] for epic_id in epics}
    for story in stories:
        # A done issue that has a follow-up is kept under its story's id and its own key.
        epic_id = epic_of.get(story.item_id.partition("~")[0])
        groups.setdefault(epic_id if epic_id in epics else None, []).append(story)
    times = [x.remote.checked_at for x in issues if x.remote and x.remote.checked_at]
    return TicketStatus(
        artifact_id=artifact.artifact_id,
        title=artifact.title,
        progress=_progress(stories),
        checked_at=min(times, default=None),
        epics=[
            EpicStatus(epic=epics.get(epic_id or ""), progress=_progress(group), stories=group)
            for epic_id, group in groups.items()
        ],
    )


def _epic_ids(tx: Tx, artifact: ArtifactRow) -> dict[str, str]:
    """Each story's epic, in the current version."""
    items = versions.get(tx, artifact, artifact.version).outline.get("items", [])
    epics = (each for each in items if each["kind"] == "epic")
    return {story: epic["item_id"] for epic in epics for story in epic.get("detail", "").split()}


def _progress(stories: list[Publication]) -> Progress:
    return Progress.of(each.remote for each in stories if each.state != "removed")


def _line(issue: Publication) -> str:
    remote = issue.remote
    facts = ["no longer in the backlog"] * (issue.state == "removed")
    facts += ["has a follow-up"] * (issue.state == "followed")
    if remote is None or remote.state is None:
        facts.append("not checked")
    else:
        facts += [remote.status or "", remote.assignee or "unassigned"] * (remote.state != "gone")
        facts += [f"{remote.state} in Jira"] * (remote.state != "same")
    facts += ["the latest check failed"] * bool(remote and remote.error)
    return " ".join(f"{issue.external_id} {issue.title} ({', '.join(facts)})".split())
