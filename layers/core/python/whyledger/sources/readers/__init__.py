"""Bytes or text in, a `Reading` out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from whyledger import limits, moments
from whyledger.documents.markdown.parse import title_of
from whyledger.documents.private_parts import private_places
from whyledger.errors import Invalid
from whyledger.sources.labelled import records
from whyledger.sources.readers import (
    attendees,
    captions,
    dialogue,
    files,
    headers,
    lines,
    pastes,
    speakers,
    tables,
)
from whyledger.sources.readers.files import Converted
from whyledger.sources.reading import TURN_CHARS, Format, Kind, Reading, Turn, require_few_turns

_RECORD_LINES = 2_000  # A longer text is not one decision, and is spared a second parse.
_BREAK = re.compile(r"(?s).*[.!?\n]\s|.*\s")


@dataclass(frozen=True)
class _Body:
    kind: Kind
    format: Format
    turns: Iterable[Turn]
    top: Sequence[str]
    """The first lines, less any that somebody said."""
    warnings: tuple[str, ...] = ()
    in_force: bool = True


def read(name: str, content: bytes | str, held_at: datetime | None = None) -> Reading:
    """Raises `Invalid` or `TooLarge`, with the cause. `held_at` overrides the file's own date."""
    file = files.convert(name, content)
    title = title_of(file.text) if file.form != "plain" else None
    body = _body(name, title, file)
    turns = _from_the_start(tuple(_bounded(body.turns)))
    if not turns:
        raise Invalid("This file has no text to import.")
    warnings = file.warnings + body.warnings
    held_at = held_at or headers.recorded_at(name)
    day = None
    doubts: tuple[str, ...] = ()
    if held_at is None:
        day, doubts = _day(name, [*_front_matter(file), *body.top], body.kind)
    start = datetime.combine(day, time(12), UTC) if day else held_at
    last = max((turn.after for turn in turns if turn.after), default=None)
    if start and last and (start + last).year not in moments.YEARS:
        raise Invalid(f"With that date, the meeting would end after the year {moments.YEARS[-1]}.")
    return Reading(
        title=headers.title_from(name, title),
        kind=body.kind,
        format=body.format,
        held_at=start,
        day_only=day is not None,
        turns=turns,
        markdown=file.text,
        warnings=warnings + doubts,
        date_warnings=doubts,
        in_force=body.in_force,
    )


def _body(name: str, title: str | None, file: Converted) -> _Body:
    typed = [line.strip() for line in lines.split(file.text)]
    if file.form in ("plain", "markdown") and captions.recognises(typed):
        return _captions(typed)
    found = list((lines.of_plain if file.form == "plain" else lines.of_markdown)(file.text))
    if file.form == "backlog":
        return _Body("backlog", "table", dialogue.sections(found), [title or ""])
    if file.form == "document" and captions.recognises(typed := [line.text for line in found]):
        return _captions(typed)

    if len(found) <= _RECORD_LINES and (record := records.read(name, file.text)):
        dated = [f"Date: {record.date}"] if record.date else []
        passages = dialogue.turns(found, speakers.Speakers())
        return _Body("decision_record", "notes", passages, dated, in_force=record.in_force)

    first = (
        found[0].text if found and len(found[0].text) < 80 and ":" not in found[0].text else None
    )
    named = headers.kind_named(name, title or first)
    is_document = named not in (None, "notes")
    found = pastes.one_turn_a_line(found if is_document else pastes.with_colons(found))
    who = speakers.find(found, is_meeting=named == "notes", is_document=is_document)
    end = min([headers.TOP_LINES, *who.labels, *headers.dated_entries(found)])
    top = [line.text for line in found[:end] if _is_on_top(line)]
    top += [label.stamp for label in list(who.labels.values())[:1]]
    turns = dialogue.turns(found, who)
    if who.labels:
        unsure = ", ".join(f"“{name}”" for name in who.unsure[:10])
        warning = f"It is not clear that these are speakers, so their lines have none: {unsure}."
        return _Body("meeting", "dialogue", turns, top, (warning,) if unsure else ())
    if cues := captions.as_cues([line.text for line in found]):
        return _captions(cues)
    if any(attendees.LIST.fullmatch(line) for line in top):
        named = named or "notes"
    is_long = file.form in ("document", "table") or sum(x.role == "heading" for x in found) > 3
    kind = named or ("document" if is_long else "notes")
    return _Body(kind, "table" if file.form == "table" else "notes", turns, top)


def splits_speech(markdown: str) -> bool:
    """Captions and a table of speakers hold what was said in pieces, which the turns have whole."""
    typed = [line.strip() for line in lines.split(markdown)]
    header = next((line for line in typed if line.startswith("|")), "")
    columns = {tables.column_called(cell) for cell in header.split("|")}
    return captions.recognises(typed) or {"speaker", "said"} <= columns


def _is_on_top(line: lines.Line) -> bool:
    """A date in a list or a table is that item's, unless the item is a field."""
    is_field = bool(re.match(r"[\w &/]{1,20}:", line.text)) and len(line.cells) <= 2
    return line.role in ("text", "heading") or is_field


def _captions(typed: list[str]) -> _Body:
    return _Body("meeting", "captions", captions.read(typed), captions.above_cues(typed))


def _front_matter(file: Converted) -> list[str]:
    if file.form != "markdown" or not file.text.lstrip("\ufeff\r\n ").startswith(("---", "+++")):
        return []
    matter = [file.text[start:end] for start, end in private_places(file.text)[:1]]
    return re.findall(r"(?mi)^(?:date|created) ?[:=].*", "".join(matter))


def _day(name: str, top: Sequence[str], kind: Kind) -> tuple[date | None, tuple[str, ...]]:
    """The file's day, or a warning. A date that can be read two ways is settled only by another."""
    written = list(headers.written_dates(name, top))
    if not written:
        return None, ("It names no date for the meeting. You can add one.",) * (kind == "meeting")
    agreed = (each.day for each in written if each.day in written[0].days)
    if day := next(agreed, None):
        return day, ()
    one, other = (f"{day.day} {day:%B}" for day in sorted(written[0].days))
    return None, (f"The date {written[0].text} could be {one} or {other}, so none was set.",)


def _from_the_start(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """Some tools give the time of day, which is later than any recording's first words."""
    start = next((turn.after for turn in turns if turn.after is not None), timedelta())
    if start < timedelta(hours=1):
        return turns
    return tuple(
        replace(turn, after=turn.after and (turn.after - start) % timedelta(days=1))
        for turn in turns
    )


def _bounded(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Long turns are cut at a sentence's end, or else between words."""
    count = 0
    for turn in turns:
        text, at = limits.without_controls(turn.text, ""), 0
        speaker = limits.one_line(turn.speaker or "")[: limits.TITLE_CHARS] or None
        while at < len(text):
            end = at + TURN_CHARS
            if end < len(text) and (found := _BREAK.match(text, at + TURN_CHARS // 2, end)):
                end = found.end()
            if piece := text[at:end].strip():
                require_few_turns(count := count + 1)
                yield replace(turn, text=piece, speaker=speaker)
            at = end
