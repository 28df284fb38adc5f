"""Which words of a backlog can be replaced without changing the stories that it has."""

import re

from whyledger.documents.backlog import names
from whyledger.documents.backlog.sentences import CLAUSE
from whyledger.documents.backlog.spans import spans
from whyledger.documents.prose import CITATION
from whyledger.errors import Invalid

_LINK = re.compile(r"\[[^\[\]]*(?P<target>\]\([^()\s]*\))")
_UNREAD = re.compile(rf"[*`\\]|{CITATION.pattern}", CITATION.flags)


def title_in(line: str, *, heading: bool) -> tuple[int, int]:
    """The place of a line's own words, without the id and tags that the reader finds there."""
    links = list(_LINK.finditer(line))
    unread = [found.span() for found in _UNREAD.finditer(line)]
    unread += [part for x in links for part in ((x.start(), x.start() + 1), x.span("target"))]
    places = sorted({*range(len(line))}.difference(*(range(*part) for part in unread)))
    text = "".join(line[at] for at in places)
    prominent = heading or line.startswith("**") or bool(_LINK.match(line))
    name = names.epic_name(text, by_id=prominent) or names.story_name(text, prominent=prominent)
    first = text.find(name.title or name.sentence)
    last = text.rfind(ending := name.sentence or name.title) + len(ending)
    if not (ending and (heading or name.ref or name.labelled) and 0 <= first <= last - len(ending)):
        return 0, len(line)
    start = places[first] if first else 0
    end = places[last - 1] + 1 if any(map(str.isalnum, text[last:])) else len(line)
    for link in links:  # no link is cut in two
        if link.start() + 1 < start < link.end():
            end = min(end, link.start("target"))
        elif start < link.end() and link.start() < end:
            start, end = min(start, link.start()), max(end, link.end())
    for markup in ("**", "*", "`"):  # neither half of a pair is replaced alone
        if line.count(markup, start, end) % 2 and line.endswith(markup, 0, start):
            start -= len(markup)
        elif line.count(markup, start, end) % 2 and line.startswith(markup, end):
            end += len(markup)
    return start, end


def tells_story(text: str) -> bool:
    """Whether plain text is a story's "As a" sentence, or a clause of one."""
    return bool(CLAUSE.match(text) or names.story_name(text).sentence)


def lines_without_id(content: str) -> set[int]:
    """The lines of the stories that have no id like `US-1` to make them stories."""
    try:
        found = spans(content)
    except Invalid:
        return set()
    return {
        line
        for each in found
        if each.kind == "story" and not names.story_name(each.written_id, prominent=True).labelled
        for span in each.spans
        for line in range(span.first, span.last + 1)
    }


def same_issues(before: str, after: str) -> bool:
    """Whether two backlogs have as many epics and stories, with the same ids."""
    # An epic that only its stories name has nothing but that name.
    had, has = (
        [(x.kind, x.written_id, x.epic, bool(x.spans) or x.title) for x in spans(text)]
        for text in (before, after)
    )
    return had == has
