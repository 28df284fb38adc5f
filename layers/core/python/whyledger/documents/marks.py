"""What writers leave in a text for the PM: `[Changed: …]` marks and `[Gap: …]` placeholders.

Lines count from 1, and offsets count characters of the stored text. Nothing in code, in a comment
or in front matter is a mark.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import accumulate, pairwise
from typing import Literal

from whyledger import references
from whyledger.documents.backlog.wording import lines_without_id, same_issues, tells_story, title_in
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import blanked
from whyledger.documents.markdown.tree import Heading, plain_text
from whyledger.documents.prose import CITATION, REF, as_shown, lines_of, mentioned, plain, recited
from whyledger.documents.statements import Passage, Statement, passages, without_code
from whyledger.errors import Invalid, NotFound

Way = Literal["rewrite", "use_new", "keep", "remove"]

FEEDBACK_HEADING = "To work in by hand"
"""Release 0.2.0 put review feedback into the text, under this heading."""

_INSIDE = r"(?:\\.|[^\\\[\]\r\n]|\[[^\[\]\r\n]*\])*+"
_MARK = re.compile(rf"(?<!\\)\[Changed: *(?P<ref>{REF})(?P<rest>{_INSIDE})\]?", re.IGNORECASE)
_FATE = re.compile(
    rf" was (?:replaced by (?P<now>{REF})|(?P<amended>amended and now says)) \((?P<wording>.*?)\)"
    r"\. (?:Check this text\.|Check “.*”\.|This text uses its words; check it\.)$"
)
_QUOTE = re.compile(r"\. Check “([^“”]*)”\.$")
_GAP = re.compile(r"(?<!\\)\[Gap:((?:\\.|[^\\\[\]]|\[[^\[\]]*\]){0,2000}+)\]", re.IGNORECASE)
_NOTHING = re.compile(r"[\s>]*")
_EMPTY_ITEM = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s*(?:\[[ xX]\]\s*)?)?")
_NEXT_LINE = re.compile(r"(?:\r\n?|\n)[^\r\n]*")
_QUOTED_CHARS = 60
_MOST_LINES = 10


@dataclass(frozen=True, slots=True)
class Sentence:
    """The marked words. `text` is their Markdown, `content[start:end]`."""

    line: int
    start: int
    end: int
    text: str
    makes_story: bool = False
    """Without these words, a story would be a story no more."""


@dataclass(frozen=True, slots=True)
class Mark:
    """Something to settle before publishing. `text` is its Markdown, `content[start:end]`."""

    kind: Literal["changed", "feedback"]
    line: int
    start: int
    end: int
    text: str
    ref: str | None = None
    """The decision that changed."""
    replaced_by: str | None = None
    """The decision in its place: `ref` itself after an amendment, None after a retraction."""
    wording: str | None = None
    """What that decision says, as plain text."""
    quote: str | None = None
    """The first words of its sentence, where that has neighbours."""
    sentence: Sentence | None = None
    """None for feedback, and for a mark whose sentence the PM has since reworded or deleted."""

    @property
    def ways(self) -> tuple[Way, ...]:
        """How `settle` can settle it."""
        if self.kind == "feedback":
            return ("remove",)
        if not self.sentence:
            return ("keep",)
        if self.wording and not self.sentence.makes_story:
            return ("rewrite", "use_new", "keep")
        return ("rewrite", "keep")


@dataclass(frozen=True, slots=True)
class Gap:
    line: int
    text: str
    """What is missing: the words after `Gap:`."""


def unfinished(content: str) -> list[Mark]:
    """The `[Changed: …]` marks and sections of feedback that stand, in reading order."""
    return list(_unfinished(content))


@lru_cache(maxsize=2)  # Each step of a refresh asks about the same text.
def _unfinished(content: str) -> tuple[Mark, ...]:
    found = [*(mark for mark, _, _ in _changed(content)), *_feedback(content)]
    return tuple(sorted(found, key=lambda mark: mark.start))


def gaps(content: str) -> list[Gap]:
    """The `[Gap: …]` placeholders, in reading order."""
    if not _GAP.search(content):
        return []
    ends = _line_ends(content)
    return [
        Gap(bisect_right(ends, found.start()) + 1, " ".join(content[slice(*found.span(1))].split()))
        for found in _GAP.finditer(without_code(content))
    ]


def settle(content: str, start: int, way: Way, text: str = "", *, backlog: bool = False) -> str:
    """The content without the mark that begins at offset `start`, settled in one of its `ways`.

    - `rewrite` puts the Markdown `text` in place of the sentence. With no text, the sentence goes.
    - `use_new` puts the decision's new wording there.
    - `keep` leaves the words.
    - `remove` deletes a section of feedback.

    The sentence then cites the decision now in force in place of the changed one, so it is stale no
    more. Every other byte stays. Later marks move, so read them again before settling the next.
    Raises `NotFound` if no mark begins there, and `Invalid` for a way that it does not have, or
    for new words that would add a story to a `backlog` or take one away.
    """
    mark = next((each for each in unfinished(content) if each.start == start), None)
    if mark is None:
        raise NotFound("No mark stands there any more. Load the document again.")
    if way not in mark.ways:
        ways = " or ".join(mark.ways)
        raise Invalid(f"The mark on line {mark.line} is settled with {ways}, not {way}.")
    if mark.kind == "feedback":
        return content[: mark.start] + content[mark.end :]
    passage, statement = next((p, s) for each, p, s in _changed(content) if each == mark)
    content = without(content, mark)
    if not (passage and statement and mark.ref):
        return content
    words = None if way == "keep" else plain(mark.wording or "") if way == "use_new" else text
    settled = _reworded(content, passage, statement, words, mark.ref, mark.replaced_by)
    if backlog and words and words.strip() and not same_issues(content, settled):
        raise Invalid(
            "Those words would change which stories the backlog has. Rewrite the text in the form "
            "that it has now, such as “As a …, I want …”, or use the editor."
        )
    return settled


def changed(ref: str, replaced_by: str | None, wording: str | None, among: str | None) -> str:
    """A mark. `among` is the marked statement, to be quoted where it has neighbours."""
    fate = "was retracted"
    if replaced_by:
        how = "amended and now says" if replaced_by == ref else f"replaced by {replaced_by}"
        fate = f"was {how} ({plain(wording or '')})"
    what = f"“{_quote(among)}”" if among else "this text"
    return f"[Changed: {ref} {fate}. Check {what}.]"


def unmarked(markdown: str) -> str:
    """One line of Markdown without its marks."""
    return " ".join(_MARK.sub("", markdown).split())


def without(content: str, mark: Mark) -> str:
    """The content less a mark, with the line and the blank line that it took."""
    first, last = _line_around(content, mark.start, mark.end)
    if not _NOTHING.fullmatch(content[first : mark.start] + content[mark.end : last]):
        before, after = content[: mark.start], content[mark.end :]
        if _NOTHING.fullmatch(content, first, mark.start):
            return before + after.lstrip(" ")
        return before.removesuffix(" ") + after
    if not first:
        return content[last:].lstrip("\r\n")
    end = _before_ending(content, first)
    above, _ = _line_around(content, end, end)
    below = _NEXT_LINE.match(content, last)
    if _NOTHING.fullmatch(content, above, end) and not (below and _MARK.search(below[0])):
        if not above:
            return content[last:].lstrip("\r\n")
        end = _before_ending(content, above)
    return content[:end] + content[last:]


def warnings(content: str) -> list[str]:
    marks = unfinished(content)
    found = [
        f"Line {mark.line}: the section “{FEEDBACK_HEADING}” is still in the text."
        for mark in marks
        if mark.kind == "feedback"
    ]
    if lines := [str(mark.line) for mark in marks if mark.kind == "changed"]:
        where = ", ".join(lines[:_MOST_LINES]) + " and more" * (len(lines) > _MOST_LINES)
        found.insert(
            0,
            f"Line{'s' * (len(lines) > 1)} {where}: text marked “[Changed: …]” may still state a "
            "decision that has changed.",
        )
    return found


def _changed(content: str) -> Iterator[tuple[Mark, Passage | None, Statement | None]]:
    places = (
        [m.span() for m in _MARK.finditer(without_code(content))] if _MARK.search(content) else []
    )
    if not places:
        return
    ends = _line_ends(content)
    worded = [each for each in passages(content, places) if each.statements]
    beginnings = [each.statements[0].start for each in worded]
    bare, quotes = blanked(content, places), cache(partial(_quotes, content))
    shown, without_id = cache(as_shown), cache(partial(lines_without_id, content))
    for start, end in places:
        mark = _read(content[start:end], bisect_right(ends, start) + 1, start, shown)
        above = bisect_right(beginnings, start)
        passage = worded[above - 1] if above else None
        if passage and not _NOTHING.fullmatch(bare, min(passage.end, start), start):
            passage = None  # something else stands between them
        statement = _marked(quotes(passage), passage, mark) if passage else None
        if passage and statement:
            statement = _without_name(content, passage, statement)
            first, last = statement.words
            line, words = bisect_right(ends, first) + 1, content[first:last]
            makes_story = tells_story(shown(" ".join(words.split()))) and line in without_id()
            mark = replace(mark, sentence=Sentence(line, first, last, words, makes_story))
        yield mark, passage, statement


def _without_name(content: str, passage: Passage, statement: Statement) -> Statement:
    """A story's id and tags are no part of the words to replace."""
    if passage.kind == "table":
        return statement
    line = content[statement.start : statement.end]
    start, end = title_in(line, heading=passage.kind == "heading")
    first, last = statement.words
    first, last = max(first, statement.start + start), min(last, statement.start + end)
    if content.count("**", first, last) % 2 and content.endswith("**", first, last):
        last -= 2  # the bold began before the id
    return replace(statement, words=(first, last)) if first < last else statement


def _read(text: str, line: int, start: int, shown: Callable[[str], str]) -> Mark:
    ref, *_ = references.find("D", text)
    quote = found[1] if (found := _QUOTE.search(text.removesuffix("]"))) else None
    mark = Mark("changed", line, start, start + len(text), text, ref, quote=quote)
    if not (fate := _FATE.search(text.removesuffix("]"))):
        return mark
    now = ref if fate["amended"] else references.find("D", fate["now"])[0]
    return replace(mark, replaced_by=now, wording=shown(fate["wording"]))


def _quotes(content: str, passage: Passage) -> list[tuple[Statement, str, set[str]]]:
    """Each statement, with how a mark would quote it and the decisions that it names."""
    texts = ((each, content[each.start : each.end]) for each in passage.statements)
    return [(each, _quote(text), mentioned(text)) for each, text in texts]


def _marked(
    quotes: list[tuple[Statement, str, set[str]]], passage: Passage, mark: Mark
) -> Statement | None:
    """The statement that the mark quotes, or else the one that cites, or else all above it."""
    quotes = [each for each in quotes if each[0].end <= mark.start]
    quoted = [each for each in quotes if each[1] == mark.quote]
    if found := [each for each in quoted or quotes if mark.ref in each[2]] or quoted:
        return found[-1][0]
    above = [each[0] for each in quotes]
    if mark.quote or not above or passage.kind == "table":
        return None
    return Statement(above[0].start, above[-1].end, (above[0].words[0], above[-1].words[1]))


def _quote(markdown: str) -> str:
    """Its first words, with nothing that Markdown, a mark or a backlog would read."""
    words = re.sub(rf"{REF}|[\\`*_\[\]()|<>~&“”#–—]|:(?!\d)| - ", " ", CITATION.sub("", markdown))
    words = " ".join(words.split()).rstrip(".")
    return words[:_QUOTED_CHARS] + "…" * (len(words) > _QUOTED_CHARS)


def _reworded(
    content: str, passage: Passage, old: Statement, words: str | None, ref: str, now: str | None
) -> str:
    first, last = old.words
    label, said, rest = content[old.start : first], content[first:last], content[last : old.end]
    if words is not None and not words.strip():
        return _deleted(content, passage, old)
    if words is not None:
        words = " ".join(words.split())
        if passage.kind == "table":
            words = re.sub(r"(?<!\\)\|", r"\|", words)
        stop = "." if said.endswith(".") and not words.endswith((".", "!", "?")) else ""
        if now and passage.kind != "heading" and not mentioned(label + words + rest) & {ref, now}:
            words, stop = words.removesuffix("."), "." if words.endswith(".") else stop
            words += f" ({now})"
        said = words + stop
    return content[: old.start] + recited(label + said + rest, ref, now) + content[old.end :]


def _deleted(content: str, passage: Passage, old: Statement) -> str:
    if passage.kind == "heading" or (passage.kind == "table" and old == passage.statements[0]):
        raise Invalid("A heading needs words. To delete what stands under it, use the editor.")
    first, last = _line_around(content, old.start, old.end)
    before, after = content[first : old.start], content[old.end : last]
    if after.strip():
        return content[: old.start] + content[old.end :].lstrip(" ")
    if not _EMPTY_ITEM.fullmatch(before):
        return content[: old.start].rstrip(" ") + content[old.end :]
    if old == passage.statements[0] and len(passage.statements) > 1:
        return content[: old.start] + content[passage.statements[1].start :]
    return content[:first] + "".join(lines_of(content[last:])[1:])


def _feedback(content: str) -> Iterator[Mark]:
    if FEEDBACK_HEADING.casefold() not in content.casefold():
        return
    starts, shown = [0, *_line_ends(content)], without_code(content)
    headings = [each for each in parse(content).blocks if isinstance(each, Heading)]
    edges = [*(starts[each.line - 1] for each in headings), len(content)]
    for heading, (start, end) in zip(headings, pairwise(edges), strict=True):
        named = plain_text(heading.lines).strip("0123456789.: ").casefold()
        if named == FEEDBACK_HEADING.casefold() and shown[start : starts[heading.line]].strip():
            start += content.startswith("\ufeff", start)
            yield Mark("feedback", heading.line, start, end, content[start:end])


def _line_ends(content: str) -> list[int]:
    return list(accumulate(map(len, lines_of(content))))


def _before_ending(content: str, line_start: int) -> int:
    """Where the line above ends."""
    return line_start - (2 if content.endswith("\r\n", 0, line_start) else 1)


def _line_around(content: str, start: int, end: int) -> tuple[int, int]:
    """From the start of one's line to the end of the other's, before its line ending."""
    first = content.rfind("\n", 0, start) + 1
    first = max(first, content.rfind("\r", first, start) + 1)
    ending = re.compile(r"[\r\n]").search(content, end)
    return first, ending.start() if ending else len(content)
