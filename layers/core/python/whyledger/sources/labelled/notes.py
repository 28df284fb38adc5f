"""Decisions among other text: `Decision:` lines, Decisions sections, and the entries of a log."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from whyledger.sources import dates
from whyledger.sources.labelled import entries, labels, statements
from whyledger.sources.labelled.entries import Fields, Labelled
from whyledger.sources.labelled.labels import Label, Standing
from whyledger.sources.labelled.outline import Part

_DETAILS = (
    *("reason", "context", "options", "alternatives", "dissent", "status", "date", "deciders"),
    *("supersedes", "superseded_by"),
)
_DATED = re.compile(r"\W{0,2}(?P<day>[\w ,./-]{5,18}?\d)[\])]?(?::| [-–—]|(?<=[\])])) (?P<text>.+)")
_DEADLINE = re.compile(r"\b(?:on|by|for|from|until|before|after|due|deadline|launch)\b", re.I)
# "Agreed: that's too slow" is somebody who agrees with the last speaker.
_ASSENT = re.compile(r"(?:that|it)['’]s\b|(?:I|you|but|though|good|yes)\b", re.IGNORECASE)
_MEETING = re.compile(r"\b(?:meeting|minutes|notes|call|sync|decided)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Around:
    """What the headings above a part say of it."""

    is_minutes: bool
    section: Label | None = None
    date: str | None = None
    standing: Standing | None = None


def find(root: Part, *, is_minutes: bool) -> list[Labelled]:
    """Only in minutes do "Agreed:" and "Resolution:" label a decision, unless in capitals."""
    headings = [part for part in root.children if part.form == "heading"]
    top = [*root.children, *(headings[0].children if len(headings) == 1 else [])]
    # A date in the title or in the one Date field is the source's, which the PM can correct.
    texts = {parts[0].text for parts in (Fields(top).all("date"), headings) if len(parts) == 1}
    found = _below(root, _Around(is_minutes))
    return [replace(each, date=None) if each.date in texts else each for each in found]


def _below(parent: Part, around: _Around) -> Iterator[Labelled]:
    parts = parent.children
    stated = [each for each in parts if _states(each, around)]
    if len(stated) == 1 and _is_entry(parent, stated[0], around):
        fields = Fields([*parts, *stated[0].below()])
        title = _undated(entries.title_of(parent))
        found = _read(stated[0], fields, around, title, is_formal=True)
        yield from (replace(x, text=_text_of([parent]), is_section=True) for x in found)
        return
    is_listed = around.section == "decisions" and all(each.form == "item" for each in stated)
    forms = {x.form for each in parts for x in (each, *each.children)}
    has_list = not forms.isdisjoint(["item", "row", "heading"])
    for index, part in enumerate(parts):
        if part.form == "row":
            yield from _row(part, around)
        elif _states(part, around):
            yield from _line(part, _details(parts, index), around)
        elif part.label == "date" and dates.day_in(part.text):
            around = replace(around, date=part.text)
        elif part.label == "decisions" and part.text and part.form != "heading":
            for text in part.text.split("; "):
                yield from _read(Part("line", text), Fields([]), around)
        elif _is_item(part, around, has_list=has_list) and (is_listed or around.section == "log"):
            yield from _item(part, _details(parts, index), around)
        elif statements.y_statement(part.text):
            yield from _read(part, Fields([]), around)
        else:
            yield from _below(part, _within(part, around))


def _states(part: Part, around: _Around) -> bool:
    if part.label == "agreed":
        is_sentence = len(" ".join(part.lines()).split()) > 2 and not _ASSENT.match(part.text)
        return is_sentence and (around.is_minutes or part.name.isupper())
    return part.label == "decision" and not any(x.label == "decision" for x in part.children)


def _is_entry(parent: Part, stated: Part, around: _Around) -> bool:
    """A section that is about one decision, so that all its fields are that decision's."""
    beside = {each.label for each in parent.children}
    if not parent.whole or parent.label in ("decisions", "log") or "attendees" in beside:
        return False
    is_numbered = entries.numbered(parent.whole)[0] is not None and "status" in beside
    is_formal = len(beside & {"status", "context", "consequences", "reason", "date"}) > 1
    is_section = bool(around.section) or is_numbered or is_formal
    return is_section and (bool(stated.text) or not _is_list(stated))


def _is_list(part: Part) -> bool:
    return not part.text and len(part.children) > 1 and all(x.form == "item" for x in part.children)


def _details(parts: Sequence[Part], index: int) -> Fields:
    """The fields below a line and straight after it."""
    rest = (parts[each] for each in range(index + 1, len(parts)))
    after = list(takewhile(lambda part: part.label in _DETAILS, rest))
    # In a run of entries that each begin with their date, that one is the next entry's.
    following = parts[index + 1 + len(after) : index + 2 + len(after)]
    if after and after[-1].label == "date" and any(x.label == "decision" for x in following):
        after.pop()
    return Fields([*parts[index].below(), *after])


def _line(part: Part, details: Fields, around: _Around) -> Iterator[Labelled]:
    if _is_list(part) and not any(each.label for each in part.children):
        yield from _below(part, replace(around, section="decisions"))
    else:
        yield from _read(part, details, around)


def _is_item(part: Part, around: _Around, *, has_list: bool) -> bool:
    """An item of a list of decisions, as against its introduction or a heading over some."""
    if part.label or any(_states(each, around) for each in part.below()):
        return False
    details = any(each.label in _DETAILS for each in part.children)
    if around.section == "log":
        return (details and part.form != "line") or _day_of(part.text) is not None
    if part.form in ("heading", "caption"):
        is_group = labels.standing_of_heading(part.text) or not _undated(part.text)
        forms = {each.form for each in part.children}
        return not is_group and (details or forms == {"line"})
    if part.form == "item":
        is_topic = len(part.text.split()) <= 3 and not part.text.endswith(".")
        return details or not (part.children and is_topic)
    return not has_list and not part.text.endswith(":")


def _item(part: Part, details: Fields, around: _Around) -> Iterator[Labelled]:
    if dated := _day_of(part.text):
        part, around = replace(part, text=dated[1]), replace(around, date=dated[0])
    if part.form not in ("heading", "caption"):
        yield from _read(part, details, around)
    elif body := [each for each in part.children if not each.label]:
        yield from _read(
            Part("line", "", children=body), details, around, part.text, is_formal=True
        )
    else:
        number, text = entries.numbered(part.text)
        found = _read(replace(part, text=text), details, around)
        yield from (replace(each, number=each.number or number) for each in found)


def _row(row: Part, around: _Around) -> Iterator[Labelled]:
    """A row that links to a record's file is an index of records, which speak for themselves."""
    cells = Fields(row.children)
    stated = next(iter(cells.all("decision", "decisions", "choice")), None)
    is_log = around.section or cells.all("reason", "date", "status")
    is_index = row.files and not cells.all("reason")
    if stated and is_log and not is_index:
        yield from _read(stated, cells, around, cells.line("topic"))


def _read(
    stated: Part, fields: Fields, around: _Around, title: str = "", *, is_formal: bool = False
) -> Iterator[Labelled]:
    if found := entries.read(stated, fields, title, is_formal=is_formal):
        if not (found.date or fields.all("date")):
            found = replace(found, date=around.date)
        if around.standing and found.standing == "accepted" and not fields.all("status"):
            found = replace(found, standing=around.standing)
        yield replace(found, text=f"{title}\n{_text_of([stated, *fields.parts])}")


def _text_of(parts: Sequence[Part]) -> str:
    return "\n".join(each.whole for part in parts for each in (part, *part.below()))


def _within(part: Part, around: _Around) -> _Around:
    if part.label in ("decisions", "log"):
        return replace(around, section=part.label)
    if part.label:
        return replace(around, section=None)
    if part.form in ("heading", "caption"):
        is_deadline = _DEADLINE.search(part.text) and not _MEETING.search(part.text)
        date = part.text if dates.day_in(part.text) and not is_deadline else around.date
        standing = "superseded" if part.struck else labels.standing_of_heading(part.text)
        around = replace(around, date=date, standing=standing or around.standing)
    return around


def _day_of(text: str) -> tuple[str, str] | None:
    """The day and the rest of "2026-01-08: Bookings open four weeks ahead"."""
    found = _DATED.fullmatch(text)
    return (found["day"], found["text"]) if found and dates.day_in(found["day"]) else None


def _undated(title: str) -> str:
    if dated := _day_of(title):
        return dated[1]
    return "" if dates.day_in(title) and len(title.split()) <= 4 else title
