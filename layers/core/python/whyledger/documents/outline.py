"""What is remembered about one version of an artifact: its items' ids."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, Field

from whyledger import limits
from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.excess import refuse_excess
from whyledger.documents.backlog.identity import Identity, Kind, describe, recognise
from whyledger.documents.backlog.reader import Backlog, read_backlog
from whyledger.documents.markdown.citations import appendix_lines, cited
from whyledger.documents.markdown.flat import Unit, units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import source_lines
from whyledger.documents.marks import unfinished
from whyledger.errors import Invalid

# Enough to restore any backlog after it was replaced twice over, without growing for ever.
_MOST_REMOVED = 4 * limits.BACKLOG_STORIES
_NO_STORIES = Backlog((), (), ())
_RELEASE = version("whyledger")


@dataclass(frozen=True)
class Place:
    """A heading, line or row of the text, with the section and the item that it is in."""

    text: str
    source: tuple[str, ...]
    """Its lines as they are stored."""
    cited: tuple[int, ...]
    section: str
    item_id: str | None
    in_appendix: bool
    is_heading: bool

    @property
    def markdown(self) -> str:
        return "\n".join(self.source)


class Outline(BaseModel):
    """Stored as JSON beside its version, so fields may be added but never changed."""

    items: list[Identity] = []  # epics first, then stories
    removed: list[Identity] = []  # from earlier versions, the latest first
    issued: int = 0  # how many ids were ever given out
    places: list[Place] = Field([], exclude=True)  # only of a text that has just been read
    problem: str | None = None
    read_by: str = ""  # the release that found that problem, or none


def sole_kind(artifact_type: str, publish_target: str) -> Kind | None:
    """The kind, which is also the id, of an artifact's only item. None for a Jira backlog."""
    if publish_target != "jira":
        return "page"
    if artifact_type == "user_stories":
        return None
    return "epic" if artifact_type == "epic" else "task"


def outline(
    artifact_type: str,
    publish_target: str,
    title: str,
    content: str,
    previous: Outline | None,
    *,
    revised: bool = False,
) -> Outline:
    """Outline a version, given the latest before it. Raises `Invalid` only past a limit.

    `revised` says that a writer made it from that version, so written ids can be trusted.
    """
    if artifact_type == "user_stories":
        refuse_excess(content)
    text = list(units(parse(content).blocks))
    kind = sole_kind(artifact_type, publish_target)
    backlog, problem = _NO_STORIES, None
    if artifact_type == "user_stories":
        backlog = read_backlog(list(tidied(text)))
        if backlog.problem:
            problem, backlog = None if kind else backlog.problem.detail, _NO_STORIES
    previous = previous or Outline()
    # An ambiguous version passes the ids on untouched, for the version that mends it.
    issues = _NO_STORIES if kind else backlog
    marked = {x.sentence.line for x in unfinished(content) if x.sentence} if issues.stories else ()
    result = (
        previous.model_copy()
        if problem
        else identify(issues, previous, trust_ids=revised, marked=marked)
    )
    ids = [item.item_id for item in result.items]
    if kind:
        result.items = [Identity(item_id=kind, kind=kind)]
    result.problem, result.read_by = problem, _RELEASE
    result.places = list(_places(text, source_lines(content, []), title, backlog, ids, kind))
    return result


def problem_today(
    artifact_type: str, publish_target: str, content: str, stored: Mapping[str, Any]
) -> str | None:
    """Why a stored version cannot be published. What another release said of it does not count."""
    if sole_kind(artifact_type, publish_target):
        return None
    return stored.get("problem") if stored.get("read_by") == _RELEASE else _problem_in(content)


@lru_cache(maxsize=16)
def _problem_in(content: str) -> str | None:
    """Cached, because the page polls an artifact."""
    try:
        problem = _read(content).problem
    except Invalid as past_limit:
        return past_limit.detail
    return problem.detail if problem else None


def _read(content: str) -> Backlog:
    return read_backlog(list(tidied(units(parse(content).blocks))))


def as_rendered(
    artifact_type: str, publish_target: str, title: str, content: str, stored: Outline
) -> Outline:
    """A stored version's outline as `render` sees it, which is what the next version follows.

    A version may be published by a later release than stored it, which finds other stories in it.
    """
    if sole_kind(artifact_type, publish_target):
        return stored
    try:
        backlog = _read(content)
    except Invalid:  # past a limit as read today, so it cannot have been rendered either
        return stored
    return (
        stored if stored.problem and backlog.problem else identify(backlog, stored, trust_ids=True)
    )


def identify(
    backlog: Backlog, previous: Outline, *, trust_ids: bool, marked: Container[int] = ()
) -> Outline:
    """Give each epic and story the id that it had before, or one that was never used."""
    issued = previous.issued
    current = [item for item in previous.items if item.item_id != item.kind]

    def named(kind: Kind, new: list[Identity]) -> Iterator[Identity]:
        nonlocal issued
        before = ([i for i in side if i.kind == kind] for side in (current, previous.removed))
        for item in recognise(new, *before, trust_ids=trust_ids):
            issued += not item.item_id
            yield item.model_copy(update={"item_id": item.item_id or f"{kind}-{issued}"})

    titles = {index: epic.title for index, epic in enumerate(backlog.epics)}
    described = [
        describe("story", s, titles[s.epic] if s.epic is not None else "", marked=marked)
        for s in backlog.stories
    ]
    stories = list(named("story", described))
    members: list[list[str]] = [[] for _ in backlog.epics]
    for entry, story in zip(backlog.stories, stories, strict=True):
        if entry.epic is not None:
            members[entry.epic].append(story.item_id)
    described = [describe("epic", e, members=members[i]) for i, e in enumerate(backlog.epics)]
    items = [*named("epic", described), *stories]
    kept = {item.item_id for item in items}
    removed = [item for item in [*current, *previous.removed] if item.item_id not in kept]
    return Outline(items=items, removed=removed[:_MOST_REMOVED], issued=issued)


def _places(
    text: Sequence[Unit],
    lines: Sequence[str],
    title: str,
    backlog: Backlog,
    ids: list[str],
    sole: Kind | None,
) -> Iterator[Place]:
    entries = [*backlog.epics, *backlog.stories]
    owners = backlog.owners()
    appendix = appendix_lines(text)
    heading = title
    for unit in text:
        heading = unit.text if unit.level else heading
        owner = owners.get(unit.line)
        if unit.text and unit.kind != "code":
            yield Place(
                text=unit.text,
                source=tuple(lines[unit.line - 1 : max(unit.line, unit.end)]),
                cited=tuple(cited(unit)),
                section=(heading if owner is None else entries[owner].title)[: limits.TITLE_CHARS],
                item_id=sole or (None if owner is None else ids[owner]),
                in_appendix=unit.line in appendix,
                is_heading=bool(unit.level),
            )
