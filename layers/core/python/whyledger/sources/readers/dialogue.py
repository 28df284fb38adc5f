"""Lines to turns: one for each speaker's words, paragraph, list item and table row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from whyledger.sources.readers import labels
from whyledger.sources.readers.lines import Line
from whyledger.sources.readers.speakers import Speakers
from whyledger.sources.reading import Turn

# What a tool adds to a transcript.
_NOTICE = re.compile(
    r".{0,80} (?:started|stopped) (?:transcription|recording)|transcribed by \S.{0,60}"
    r"|(?:meeting|transcription|recording) (?:ended|started|stopped)(?: (?:after|at) [\d: ]+\W*)?"
    r"|this (?:editable )?transcript was .*|end of (?:transcript|recording|meeting)\W*"
    r"|.{0,60} (?:joined|left) the (?:meeting|call)|(?-i:ACTION ITEM): .* - WATCH: \S+",
    re.IGNORECASE,
)
# What the writer of minutes adds.
_NARRATION = re.compile(
    r"\[.*\]$|\(.*\)$|https?://\S+$"
    r"|(?:the )?(?:group|team|committee|board|meeting|chair|motion|everyone|all|it) "
    r"(?:was |were |then )?(?:agreed|decided|resolved|noted|discussed|approved|closed|ended"
    r"|adjourned|carried|voted)\b|(?:agreed|decided|resolved) (?:that|to)\b|next meeting\b",
    re.IGNORECASE,
)


@dataclass
class _Draft:
    speaker: str | None
    after: timedelta | None
    heading: str | None
    lines: list[str] = field(default_factory=list)
    only_headings: bool = True


def turns(lines: Sequence[Line], speakers: Speakers) -> Iterator[Turn]:
    for draft in _drafts(lines, speakers):
        if draft.lines:
            yield Turn("\n".join(draft.lines), draft.speaker, draft.after, draft.heading)


def _drafts(lines: Sequence[Line], speakers: Speakers) -> Iterator[_Draft]:
    stamps = {index: line.text for index, line in enumerate(lines) if labels.is_stamp(line.text)}
    stamps = stamps if len(stamps) > 1 or speakers.labels else {}
    speech = _Speech(lines, speakers)
    draft = _Draft(None, None, None)
    after = heading = None
    for index, line in enumerate(lines):
        label = speakers.labels.get(index)
        if stamp := label.stamp if label else stamps.get(index):
            after = labels.time_of(stamp)
        if index in stamps:
            yield draft
            draft = _Draft(draft.speaker, after, heading)
            continue
        if (
            label
            and not label.said
            and not speakers.above
            and _is_unanswered(index, lines, speakers)
        ):
            label = None
        is_heading = not label and (line.role == "heading" or (line.bold and not speakers.above))
        if label:
            speaker = None if labels.is_nobody(label.name) else label.name
            speech.begin(index)
        elif not is_heading and speech.includes(index):
            speaker = draft.speaker
        else:
            speaker = None
        heading = line.text if is_heading else heading
        is_new = line.opens or is_heading or _stands_alone(line, speakers)
        if label or speaker != draft.speaker or (is_new and not draft.only_headings):
            yield draft
            draft = _Draft(speaker, after, heading)
        draft.heading = heading
        if text := label.said if label else line.text:
            draft.lines.append(text)
            draft.only_headings &= is_heading
    yield draft


def _is_unanswered(index: int, lines: Sequence[Line], speakers: Speakers) -> bool:
    """A label with nothing under it is a title."""
    below = index + 1
    return below == len(lines) or below in speakers.labels or lines[below].role == "heading"


def _stands_alone(line: Line, speakers: Speakers) -> bool:
    """A line like "Decision: …" is found and quoted by itself."""
    label = None if speakers.above else labels.label_of(line.text)
    return bool(label and re.match(r"decision|decided|action|resol", label.name, re.IGNORECASE))


class _Speech:
    """Whether a line with no name is still the last speaker's."""

    def __init__(self, lines: Sequence[Line], speakers: Speakers) -> None:
        self._lines = lines
        self._above = speakers.above
        self._begun = 0
        opening = [lines[index].opens for index in speakers.labels][1:]
        self._in_paragraphs = sum(opening) * 2 >= len(opening)
        self._names = {word for label in speakers.labels.values() for word in label.name.split()}

    def begin(self, index: int) -> None:
        self._begun = index

    def includes(self, index: int) -> bool:
        line, first, above = self._lines[index], self._lines[self._begun], self._lines[index - 1]
        if _NOTICE.fullmatch(line.text) or line.role == "row":
            return False
        if self._above:
            return True
        label = labels.label_of(line.text)
        if label and not label.bracketed and _is_label(label.name):
            return False
        is_led = above.text.endswith(":")
        if line.role == "item" or line.depth:
            if first.depth:
                return line.depth > first.depth or line.role != "item"
            return is_led or bool(above.depth)
        if not is_led and _NARRATION.match(line.text):
            return False
        if not line.opens or is_led:
            return True
        first_word, *others = line.text.split(maxsplit=2)
        is_reported = first_word in self._names and bool(others)
        return self._in_paragraphs and not first.depth and not is_reported


def _is_label(name: str) -> bool:
    words = name.split()
    is_short = len(words) <= 3 and name[0].isupper() and labels.is_field(name)
    return is_short or (labels.is_name(name) and name[0].isupper())


def sections(lines: Sequence[Line]) -> Iterator[Turn]:
    """One turn for each heading with all that is under it, as a backlog's stories are read."""
    held: list[str] = []
    heading = None
    for line in lines:
        if line.role == "heading":
            if held:
                yield Turn("\n".join(held), heading=heading)
            held, heading = [], line.text
        held.append(line.text)
    if held:
        yield Turn("\n".join(held), heading=heading)
