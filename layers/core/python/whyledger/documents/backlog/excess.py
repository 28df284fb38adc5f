"""Refuses a long backlog that is past the limit from a part of it, without reading the rest.

A story is counted here only if no other text could undo it. Any doubt is left to the full reading.
"""

import re
from collections.abc import Iterator, Sequence

from whyledger import limits
from whyledger.documents.backlog import labels
from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.line_kinds import LineKinds
from whyledger.documents.backlog.reader import certain_stories
from whyledger.documents.backlog.repeats import is_summary
from whyledger.documents.backlog.scan import MOST_MENTIONS, Scan, too_many
from whyledger.documents.markdown.excerpt import excerpt
from whyledger.documents.markdown.flat import Unit, units
from whyledger.documents.markdown.nesting import refuse_deep_nesting
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import source_lines
from whyledger.errors import Invalid

_QUICK_ANYWAY = 50_000  # characters
_STORY_HEADING = re.compile(r"#.{0,30}\b(?:us|story)", re.IGNORECASE)
_HEADING_SIGN = re.compile(r"#(?:\s|$)|^[\s>]*(?:=+|-+)\s*$")
_UNDERLINE = re.compile(r"^[ \t>]*=+[ \t]*$", re.MULTILINE)
_UNCLOSED = re.compile(r"[`*_~\[]")
_DEFINED = re.compile(r"\[([^\[\]]+)\]:")
_BRACKETED = re.compile(r"\[([^\[\]]+)\]")


def refuse_excess(content: str) -> None:
    """Try the headings alone, then a twentieth of the text, then up to half of it."""
    if len(content) < _QUICK_ANYWAY:
        return
    lines = source_lines(content, [])
    refuse_deep_nesting(lines)
    has_strikes = "~~" in content
    if not (has_strikes or "<!--" in content):  # either can take a story out
        _refuse_past_limit(list(_story_headings(_headings(lines))))
    text = "\n".join(lines)
    size = len(text) // 20
    while size < len(text) // 2:
        scan = Scan(_beginning(text, size), whole=False)
        stories = certain_stories(scan.stories[:-1])  # the last may be unfinished
        if has_strikes:  # a story struck through further down takes its summaries with it
            stories = [story for story in stories if not is_summary(story)]
        _refuse_past_limit([story.opening.line for story in stories])
        mentions = max(len(scan.stories), len(scan.epics))
        share = max(len(stories) / limits.BACKLOG_STORIES, mentions / MOST_MENTIONS)
        size = int(size * max(1.2 / share, 1.5)) if share else 3 * size


def _refuse_past_limit(story_lines: Sequence[int]) -> None:
    if len(story_lines) > limits.BACKLOG_STORIES:
        raise too_many("stories", story_lines[limits.BACKLOG_STORIES])


def _headings(lines: Sequence[str]) -> list[Unit]:
    """The headings as far as a little past the limit, if enough of them look like stories."""
    likely = [index for index, line in enumerate(lines) if _STORY_HEADING.match(line)]
    if len(likely) <= limits.BACKLOG_STORIES:
        return []
    last = likely[: limits.BACKLOG_STORIES * 3 // 2][-1]
    wanted = {index for index in range(last + 1) if _HEADING_SIGN.search(lines[index])}
    definitions = {index for index, line in enumerate(lines) if "]:" in line}
    found = _units("\n".join(excerpt(lines, {last} | wanted | definitions)))
    return [unit for unit in found if unit.level and unit.line <= last + 1]


def _story_headings(headings: Sequence[Unit]) -> Iterator[int]:
    """The lines of those that open a story whatever is written between them."""
    refs: set[str | None] = set()
    aside = 0  # the level of the heading under which stories do not count
    for line in LineKinds(headings):
        level = line.unit.level
        if 0 < aside < level:
            continue
        apart = labels.section(line.unit.text) in ("example", "excluded", "criteria")
        aside = level if apart else 0
        doubtful = line.field or line.epic or line.has_sentence or (line.index, level) == (0, 1)
        if line.keyed and not doubtful and line.name.ref not in refs:
            refs.add(line.name.ref)
            yield line.unit.line


def _beginning(text: str, size: int) -> list[Unit]:
    """The units within `size` characters that no later text can change."""
    head = text[:size].rpartition("\n")[0]
    rest = text[len(head) :]
    if _link_labels(_BRACKETED, head) & _link_labels(_DEFINED, rest):
        return []
    found = _units(head)
    # The last paragraph may yet be underlined as a heading, or close markup that it has opened.
    last = max((index for index, unit in enumerate(found) if not unit.wrapped), default=0)
    underlined = _UNDERLINE.search(rest.partition("\n\n")[0])
    unsettled = underlined or any(_UNCLOSED.search(unit.text) for unit in found[last:])
    return found[:last] if unsettled else found


def _link_labels(pattern: re.Pattern[str], text: str) -> set[str]:
    return {" ".join(label.casefold().split()) for label in pattern.findall(text)}


def _units(part: str) -> list[Unit]:
    try:
        return list(tidied(units(parse(part).blocks)))
    except Invalid:  # only all of the text can tell
        return []
