"""An issue as an epic or a story of a backlog, in the writers' form."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.reader import Backlog, read_backlog
from whyledger.documents.markdown import adf_originals
from whyledger.documents.markdown.adf import Node
from whyledger.documents.markdown.adf_originals import Description
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import escaped
from whyledger.errors import Invalid

Kind = Literal["epic", "story"]
STORY_LEVEL = 3
_BEFORE = {"epic": "", "story": "## Epic E-0: Before\n\n"}
_AFTER = "### Story AFTER-0: After\n\nAfter.\n"


@dataclass(frozen=True)
class IssueText:
    kind: Kind
    key: str
    summary: str
    description: Node | None
    points: float | None = None
    priority: str | None = None
    labels: Sequence[str] = ()
    blocked_by: Sequence[str] = ()


def backlog_of(content: str) -> Backlog:
    return read_backlog(list(tidied(units(parse(content).blocks))))


def description(
    kind: Kind, document: Node | None, top_level: int = STORY_LEVEL + 1, own: Node | None = None
) -> Description:
    """What the reader would take for another story, or for this one's end, is fenced.

    `own` is what the story's present text renders as. If that is one story only in its own
    backlog, as when it repeats its id, nothing can be told of a description alone.
    """
    fits = partial(_is_one, kind, _heading(kind, "KEY-1", "Title"))
    if own and not fits(adf_originals.read(own, top_level).markdown):
        return adf_originals.read(document, top_level)
    return adf_originals.read(document, top_level, fits)


def section(issue: IssueText) -> Description:
    """Its heading, its fields and its description. Only the last goes back as the description."""
    found = description(issue.kind, issue.description)
    heading = _heading(issue.kind, issue.key, issue.summary)
    fields = "\n\n".join(_fields(issue, heading, found.markdown))
    if not _is_one(issue.kind, heading, f"{fields}\n\n{found.markdown}"):
        heading = _heading(issue.kind, issue.key, issue.key)
    added = f"{heading.lstrip('# ')}\n\n{fields}"
    originals = adf_originals.left_out(added, found.markdown) | found.originals
    markdown = "\n\n".join(filter(None, [heading, fields, found.markdown.rstrip("\n")]))
    return Description(markdown, found.parts, originals)


def points_line(points: float) -> str:
    return f"**Story Points:** {points:g}"


def _heading(kind: Kind, key: str, summary: str) -> str:
    opening = "## Epic" if kind == "epic" else "### Story"
    return f"{opening} {key}: {escaped(' '.join(summary.split()))}"


def _fields(issue: IssueText, heading: str, text: str) -> list[str]:
    """Points are left to the description where that states the same."""
    lines = []
    if issue.kind == "story" and issue.points is not None:
        stories = _alone(issue.kind, heading, text)[1].stories
        if not stories or stories[0].points != issue.points:
            lines.append(points_line(issue.points))
    values = {
        "Priority": issue.priority,
        "Labels": ", ".join(issue.labels),
        "Blocked by": ", ".join(issue.blocked_by),
    }
    return lines + [f"**{name}:** {escaped(value)}" for name, value in values.items() if value]


def _alone(kind: Kind, heading: str, text: str) -> tuple[int, Backlog]:
    """A backlog with this issue and one story after it, and the line of that story."""
    above = f"{_BEFORE[kind]}{heading}\n\n{text}\n\n"
    try:
        return above.count("\n") + 1, backlog_of(above + _AFTER)
    except Invalid:
        return 0, Backlog((), (), ())


def _is_one(kind: Kind, heading: str, text: str) -> bool:
    """Whether all of it is read as one epic or story, which leaves the next story as it is."""
    after, backlog = _alone(kind, heading, text)
    if backlog.problem or (len(backlog.epics), len(backlog.stories)) != (1, 1 + (kind == "story")):
        return False
    last, owners = backlog.stories[-1], backlog.owners()
    own = (backlog.epics if kind == "epic" else backlog.stories)[0]
    is_whole = not backlog.struck_lines and last.opening.line == after and last.epic == 0
    lines = {unit.line for unit in own.body}
    return is_whole and all(line in lines for line in owners if own.opening.line < line < after)
