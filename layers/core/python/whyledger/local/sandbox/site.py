"""What the sandbox holds, and the traps that it has been told to set."""

import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError

from whyledger.errors import Misconfigured
from whyledger.local import private_files

KEY = "DEMO"
SPACE_ID = "65537"
PROJECT_ID = "10000"
PROJECTS = {
    KEY: {"id": PROJECT_ID, "key": KEY, "name": "Demo"},
    "OPS": {"id": "10001", "key": "OPS", "name": "Operations"},
}
"""Issues are created in the first. The second is somewhere to move them to."""
COLLEAGUE = "colleague"
Status = Literal["To Do", "In Progress", "Done", "Cancelled"]
CATEGORIES = {"To Do": "new", "In Progress": "indeterminate", "Done": "done", "Cancelled": "done"}


class Refusal(Exception):
    """An error answer. Jira's shape also says which fields were wrong."""

    def __init__(self, status: int, message: str = "", fields: dict[str, str] | None = None):
        self.status = status
        self.message = message
        self.fields = fields or {}

    @property
    def text(self) -> str:
        return " ".join([self.message, *self.fields.values()]).strip()


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Comment(BaseModel):
    id: str
    selection: str
    body: str
    status: Literal["open", "reopened", "resolved", "dangling"] = "open"
    inline: bool = True
    parent_id: str | None = None
    version: int = 1

    @property
    def ref(self) -> str:
        """The name of its marker in the page's body."""
        return str(UUID(int=int(self.id)))


class Page(BaseModel):
    id: str
    title: str
    body: str
    author: str
    editor: str
    parent_id: str | None = None
    version: int = 1
    message: str = ""
    live: bool = False
    earlier: dict[int, str] = {}
    trashed: bool = False
    archived: bool = False
    created: float = Field(default_factory=time.time)
    comments: list[Comment] = []

    @property
    def status(self) -> str:
        return "trashed" if self.trashed else "archived" if self.archived else "current"


class IssueLink(BaseModel):
    """Both issues hold it. The issue with the id `inward` blocks, or relates to, `outward`."""

    id: str
    type: str
    inward: str
    outward: str


class Issue(BaseModel):
    id: str
    key: str
    type_id: str
    author: str
    fields: dict[str, Any]
    properties: dict[str, Any] = {}
    links: list[dict[str, Any]] = []
    issue_links: list[IssueLink] = []
    comments: list[dict[str, Any]] = []
    status: Status = "To Do"
    resolution: dict[str, str] | None = None
    assignee: str | None = None
    archived: bool = False
    former_keys: list[str] = []
    created: float = Field(default_factory=time.time)

    @property
    def project(self) -> str:
        return self.key.partition("-")[0]

    @property
    def names(self) -> list[str]:
        """All that finds it."""
        return [self.id, self.key, *self.former_keys]

    def require_editable(self) -> None:
        if self.archived:
            raise Refusal(403, "The issue is archived, so it cannot be changed.")


class Filter(Strict):
    name: str
    jql: str


class Content(BaseModel):
    """The part that outlives a restart."""

    pages: dict[str, Page] = {}
    folders: list[str] = []
    issues: dict[str, Issue] = {}
    filters: dict[str, Filter] = {}
    last_id: int = 100_000
    last_issue: int = 0
    _touched: set[str] = PrivateAttr(default_factory=set)
    _has_lost_a_key: bool = PrivateAttr(default=False)

    def take_changes(self) -> "Content":
        """Only the pages and issues that were made or looked up since the last call."""
        touched, self._touched = self._touched, set()
        pages = {key: page for key, page in self.pages.items() if page.id in touched}
        issues = {key: issue for key, issue in self.issues.items() if issue.id in touched}
        return self.model_copy(update={"pages": pages, "issues": issues})

    def take_loss(self) -> bool:
        """Whether an issue was deleted or moved since the last call."""
        lost, self._has_lost_a_key = self._has_lost_a_key, False
        return lost

    def remove(self, issue: Issue) -> None:
        del self.issues[issue.key]
        self._has_lost_a_key = True

    def children(self, epic: Issue) -> list[Issue]:
        issues = self.issues.values()
        return [x for x in issues if (x.fields.get("parent") or {}).get("id") == epic.id]

    def new_key(self, project: str = KEY) -> str:
        self.last_issue += 1
        return f"{project}-{self.last_issue}"

    def new_id(self) -> str:
        self.last_id += 1
        self._touched.add(str(self.last_id))
        return str(self.last_id)

    def page(self, page_id: str) -> Page:
        if page_id not in self.pages:
            raise Refusal(404, f"Cannot find a page with id [{page_id}]")
        self._touched.add(page_id)
        return self.pages[page_id]

    def issue(self, key_or_id: str, *, changing: bool = True) -> Issue:
        issue = self.issues.get(key_or_id.upper()) or next(
            (issue for issue in self.issues.values() if key_or_id.upper() in issue.names), None
        )
        if issue is None:
            raise Refusal(404, "Issue does not exist or you do not have permission to see it.")
        if changing:
            self._touched.add(issue.id)
        return issue


class Behaviour(Strict):
    search_lag_seconds: float = Field(default=2, ge=0)
    token_expired: bool = False
    scope_missing: bool = False
    scoped_tokens: dict[str, list[Literal["jira", "confluence"]]] = {}
    pages_read_only: bool = False
    off_screen: list[str] = []
    off_create_screen: list[str] = []
    required: list[str] = []
    issue_linking: bool = True
    transitions: list[Status] = ["To Do", "In Progress", "Done"]
    asks_for_resolution: bool = False
    board: Literal["points", "time", "none"] = "points"
    type_names: dict[Literal["Epic", "Story", "Task", "Bug"], str] = {}
    unfetchable: list[str] = []
    requests_per_second: int | None = Field(default=None, ge=1)
    page_size: int = Field(default=50, ge=1)


class Fault(Strict):
    """Strikes `times` requests whose path ends with `path`, after letting `skip` of them by."""

    kind: Literal["lose_response", "lose_request", "status", "edit_first"]
    method: Literal["GET", "POST", "PUT", "DELETE"] = "POST"
    path: str = ""
    skip: int = Field(default=0, ge=0)
    times: int = Field(default=1, ge=1)
    status: int = Field(default=429, ge=400, le=599)
    retry_after: int | None = Field(default=None, ge=0)


class Site:
    """Used from one event loop, and never across an `await`, so it needs no lock."""

    def __init__(self, state_file: Path | None) -> None:
        self.state_file = state_file
        self.behaviour = Behaviour()
        self.faults: list[Fault] = []
        self._answered: list[float] = []
        self.content = _read(state_file) if state_file else Content()
        # A crash may have cut the last line off, so nothing is appended before a whole save.
        self._may_append = False
        with suppress(Refusal):  # on a full disk it can still be read
            self.save(whole=True)

    def save(self, *, whole: bool) -> None:
        """Changes go on a line of their own, so a write costs the same however much is held.

        If they cannot be saved, they are taken back and refused.
        """
        if self.state_file is None:
            return
        changes, whole = self.content.take_changes(), self.content.take_loss() or whole
        try:
            if self._may_append and not whole and self.state_file.exists():
                _append(self.state_file, changes.model_dump_json() + "\n")
            else:
                private_files.write(self.state_file, self.content.model_dump_json() + "\n")
                self._may_append = True
        except OSError as error:
            if self.state_file.parent.exists():
                self.content = _read(self.state_file)
            # Not a 5xx, which would leave the caller in doubt whether it was stored.
            raise Refusal(
                424, f"The sandbox cannot save ({error.strerror}). Make room on the disk and retry."
            ) from error

    def _is_over_limit(self) -> bool:
        if self.behaviour.requests_per_second is None:
            return False
        now = time.monotonic()
        self._answered = [at for at in self._answered if at > now - 1]
        if len(self._answered) >= self.behaviour.requests_per_second:
            return True
        self._answered.append(now)
        return False

    def fault_for(self, method: str, path: str) -> Fault | None:
        if self._is_over_limit():
            return Fault(kind="status", status=429, retry_after=1)
        for fault in self.faults:
            if fault.times and fault.method == method and path.endswith(fault.path):
                if not fault.skip:
                    fault.times -= 1
                    return fault
                fault.skip -= 1
        return None


def _append(state_file: Path, line: str) -> None:
    size = state_file.stat().st_size
    try:
        with state_file.open("ab") as file:
            file.write(line.encode())
    except OSError:
        os.truncate(state_file, size)
        raise


def _read(state_file: Path) -> Content:
    if not state_file.exists():
        return Content()
    first, *later = state_file.read_bytes().split(b"\n")
    try:
        # What follows the last newline was cut off by a crash, and never answered.
        saved = [_saved(line) for line in (first, *later[:-1])]
    except ValidationError as error:
        raise Misconfigured(
            f"The sandbox cannot read {state_file}. Move it away to start an empty sandbox."
        ) from error
    pages = {key: page for each in saved for key, page in each.pages.items()}
    issues = {key: issue for each in saved for key, issue in each.issues.items()}
    return saved[-1].model_copy(update={"pages": pages, "issues": issues})


def _saved(line: bytes) -> Content:
    try:
        return Content.model_validate_json(line)
    except ValidationError:
        # On a full disk, release 0.2.0 left part of a save in front of the next one.
        return Content.model_validate_json(line[max(line.rfind(b'{"pages":'), 0) :])


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
