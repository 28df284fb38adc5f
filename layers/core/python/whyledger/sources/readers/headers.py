"""What a file's name and first lines say about it: its day, its title and its kind."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import PurePosixPath

from whyledger import limits
from whyledger.sources import dates
from whyledger.sources.dates import WrittenDate
from whyledger.sources.readers.lines import Line
from whyledger.sources.reading import Kind

TOP_LINES = 12

_EXTENSION = re.compile(
    r"(?:\.(?:transcript|cc|[a-z]{2}(?:-[a-z]{2})?)(?=\.(?:vtt|srt|sbv)$))?"
    r"\.(?:vtt|srt|sbv|txt|text|md|mdx|markdown|docx|pdf|xlsx|csv|tsv|html?)$",
    re.IGNORECASE,
)
_SAVED_BY_ZOOM = re.compile(r"(?:meeting_saved_(?:new_)?)?(?:closed_caption|chat)")
_ZOOM_NAME = re.compile(r"GMT(\d{8}-\d{6})", re.IGNORECASE)
_DATE_FIELD = re.compile(
    r"\W{0,6}(?:(?:meeting|call|interview|session|recording) )?"
    r"(?:date(?: ?(?:&|and|/) ?time| of (?:the )?meeting)?|when|held(?: on)?|recorded(?: on)?|datum"
    r"|fecha|started|start time|created at|sent)\W*"
    r"(?:\w+day\W+|(?:mon|tue|wed|thu|fri|sat|sun)\w?\W+)?(?:the )?",
    re.IGNORECASE,
)
_DECISION = re.compile(r"\W*(?:decision|decided|status)\s*:", re.IGNORECASE)
_WRITTEN_FIELD = re.compile(r"\W*(?:created|written|(?:last )?updated)(?: on)?\W*", re.IGNORECASE)
# A date after these words is some other day.
_OTHER_DAY = re.compile(
    r"\b(?:next|previous|last|due|deadline|target|launch(?:es)?|ships?|by|until|before|after|since"
    r"|from|is|was|will|be)\b(?:\W+\w+)?\W*$",
    re.IGNORECASE,
)
_NO_SUBJECT = re.compile(
    r"\W*(?:meeting )?(?:notes|minutes|transcript|summary|agenda|overview|introduction|contents"
    r"|untitled|problem|background|context)\W*",
    re.IGNORECASE,
)
_KINDS: dict[Kind, str] = {
    "notes": r"meetings?|minutes|notes|transcript|sync|stand-?up|call|interview|retro(?:spective)?"
    r"|workshop|kick-?off|check-?in|catch-?up|committee|weekly|triage|1:1|debrief",
    "backlog": r"backlog|stories|epics",
    "document": r"prd|spec(?:ification)?|requirements|brief|rfc|glossary|readme|faq|roadmap"
    r"|strategy|policy|guide|proposal|one-?pager",
}


def kind_named(name: str, title: str | None) -> Kind | None:
    """ "PRD review notes" are notes, and "Meeting rooms PRD" is a document: the last word says."""
    for text in (title or "", PurePosixPath(name).name):
        found = [
            (word.start(), kind)
            for kind, words in _KINDS.items()
            for word in re.finditer(rf"(?<![^\W_])(?:{words})(?![^\W_])", text, re.IGNORECASE)
        ]
        if found:
            return max(found)[1]
    return None


def title_from(name: str, own: str | None) -> str:
    """The file's own title, unless that is only a word like "Notes" and its name says more."""
    stem, is_file = _EXTENSION.subn("", name)
    if is_file:  # In the name of pasted text, a slash is no folder's.
        *folders, stem = stem.split("/")
        stem = folders[-1] if folders and _SAVED_BY_ZOOM.fullmatch(stem) else stem
    is_telling = own and not _NO_SUBJECT.fullmatch(own)
    return limits.one_line((own if is_telling else stem.strip()) or own or "")[:200] or "Notes"


def recorded_at(name: str) -> datetime | None:
    """Zoom names a recording for its start in UTC. No other time in a file says its zone."""
    if found := _ZOOM_NAME.search(name):
        with suppress(ValueError):
            return datetime.strptime(found[1], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
    return None


def dated_entries(lines: Sequence[Line]) -> list[int]:
    """Where the entries of a log or of running notes begin, whose days are not the file's."""
    starts = [index for index, line in enumerate(lines) if index and line.role == "heading"]
    in_headings, in_fields = {}, {}
    for start, end in pairwise([*starts, len(lines)]):
        heading, *body = (line.text[:300] for line in lines[start:end])
        if (own := dates.first_in(heading)) and not _OTHER_DAY.search(heading[: own.start]):
            in_headings[start] = own.days
        elif any(map(_DECISION.match, body)):
            for text in body:
                if (own := dates.first_in(text)) and _DATE_FIELD.fullmatch(text[: own.start]):
                    in_fields[start] = own.days
    return [start for x in (in_headings, in_fields) if len(set(x.values())) > 1 for start in x]


def written_dates(name: str, top: Sequence[str]) -> Iterator[WrittenDate]:
    """Those that can be the file's own day, the surest first. `top` holds nothing that was said."""
    dated = [
        (line, written, line[: written.start])
        for line in top
        if (written := dates.first_in(line[:300]))
    ]
    for line, written, before in dated:
        field = re.split(r"[|·•]|\s{3,}", before)[-1]
        if _DATE_FIELD.fullmatch(field) and not line.endswith("?"):
            yield written
    for part in (name.rpartition("/")[2], name):
        if named := dates.first_in(part):
            yield named
    for line, written, before in dated:
        is_field = ":" in before and line != top[0]
        is_sentence = line.endswith((".", "!", "?")) and len(line) > len(written.text) + 20
        is_short = len(line) <= (150 if line == top[0] else len(written.text) + 50)
        if is_short and not (is_field or is_sentence or _OTHER_DAY.search(before)):
            yield written
    yield from (written for _, written, before in dated if _WRITTEN_FIELD.fullmatch(before))
