"""Reading WebVTT, SubRip and SBV captions.

The caption libraries drop words after a blank line in a cue, or take a cue's id for its text.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import pairwise

from whyledger.errors import Invalid
from whyledger.sources.readers import labels
from whyledger.sources.readers.labels import Label
from whyledger.sources.readers.speakers import Style, may_speak
from whyledger.sources.reading import Turn

_MERGED_CHARS = 500
_TOP_LINES = 10
_PAUSE = timedelta(seconds=10)

_CLOCK = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}"
_TIMING = re.compile(
    rf"(?P<start>{_CLOCK})(?:[.,]\d{{1,7}})?\s*--?>\s*(?P<end>{_CLOCK})[\d.,]*(?:\s.*)?"
    rf"|(?P<sbv_start>{_CLOCK})\.\d{{1,3}},(?P<sbv_end>{_CLOCK})\.\d{{1,3}}",
    re.ASCII | re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,80})?(?:\s([^<>]{0,200}))?>", re.IGNORECASE)
_MARKUP = re.compile(
    r"</?(?:[vcibu]|ruby|rt|lang|font)\b[^<>]{0,200}>|<\d[\d:.]{0,12}>|\{\\an?\d\}", re.IGNORECASE
)
# Only whole entities: `html.unescape` alone would turn a link's "&copy=2" into "©=2".
_ENTITY = re.compile(r"&#?\w{1,32};")
_NOT_A_CUE = re.compile(r"(?:(?i:WEBVTT)|NOTE|STYLE|REGION)(?:\s|$)")
_NAME_IN_ID = re.compile(r'\d+ "([^"]+)"(?: \(\d+\))?')  # Webex
_NAME_IN_BRACKETS = re.compile(r"\(([^()]{1,60})\)")  # Meet
_OTHER_VOICE = re.compile(r">>+\s*|[-–]\s+")
_SOUND = re.compile(r"music|applause|laugh\w*|silence|inaudible|crosstalk|noise|blank.audio", re.I)


@dataclass
class _Cue:
    start: timedelta
    end: timedelta
    lines: list[str] = field(default_factory=list)
    speaker: str | None = None


def recognises(lines: list[str]) -> bool:
    """Notes too may have a line that starts with "WebVTT", so that alone does not settle it."""
    top = [line for line in lines[: _TOP_LINES * 10] if line][:_TOP_LINES]
    if top[:1] == ["WEBVTT"] or any(map(_TIMING.fullmatch, top)):
        return True
    named = any(line.upper().startswith("WEBVTT") for line in top)
    return named and any(line[:1].isdigit() and "-->" in line for line in lines)


def as_cues(lines: list[str]) -> list[str] | None:
    """Captions that were saved with a time before each line, and no speakers."""
    timed = [labels.timed_words(line) for line in lines]
    if len(lines) < 2 or sum(map(bool, timed)) < 0.7 * len(lines):
        return None
    cues = []
    for line, found in zip(lines, timed, strict=True):
        cues += [f"{found[0]} --> {found[0]}", found[1]] if found else [line]
    return cues


def above_cues(lines: list[str]) -> list[str]:
    """The header and its notes, or a title."""
    first = next((i for i, line in enumerate(lines) if _TIMING.fullmatch(line)), 0)
    return [re.sub(r"^(?:WEBVTT|NOTE)\b\W*", "", line) for line in lines[:first] if line]


def read(lines: list[str]) -> Iterator[Turn]:
    """Captions cut sentences wherever the screen was full, so a speaker's cues are joined."""
    held: Turn | None = None
    for piece, is_apart in _pieces(_without_repeats(list(_cues(lines)))):
        if held and held.speaker == piece.speaker and not is_apart and _has_room(held.text):
            held = replace(held, text=f"{held.text} {piece.text}")
            continue
        if held:
            yield held
        held = piece
    if held:
        yield held


def _has_room(text: str) -> bool:
    """A long turn ends with its sentence, if that comes soon."""
    return len(text) < _MERGED_CHARS * (1 if text.endswith((".", "!", "?")) else 2)


def _cues(lines: list[str]) -> Iterator[_Cue]:
    cue = _Cue(timedelta(), timedelta())
    aside = False
    for number, line in enumerate(lines):
        opens_block = number == 0 or not lines[number - 1]
        # A cue's id opens its block; a number is one even where blank lines are amiss.
        reach = (1 + opens_block) if line.isdigit() else int(opens_block)
        is_id = any(_TIMING.fullmatch(each) for each in lines[number + 1 : number + 1 + reach])
        if timing := _TIMING.fullmatch(line):
            yield cue
            start, end = (labels.time_of(t) or timedelta() for t in filter(None, timing.groups()))
            named = _NAME_IN_ID.fullmatch(lines[number - 1])
            cue, aside = _Cue(start, end, speaker=named[1] if named else None), False
        elif "-->" in line and not aside and (opens_block or line[:1].isdigit()):
            raise Invalid(
                f"Line {number + 1} is not a cue's timing, such as 00:01:02.000 --> 00:01:05.000."
            )
        elif opens_block and _NOT_A_CUE.match(line):
            aside = True
        elif not line:
            aside = False
        elif not (aside or is_id):
            cue.lines.append(line)
    yield cue


def _without_repeats(cues: list[_Cue]) -> list[_Cue]:
    """Rolling captions show each line again above the next, or let one line grow."""
    cues = [cue for cue in cues if cue.lines]
    if not cues:
        return cues
    shown = [[_plain(line) for line in cue.lines] for cue in cues]
    repeated = [0, *(_overlap(before, now) for before, now in pairwise(shown))]
    grows = [
        len(before) == len(now) == 1 and now[0].startswith(f"{before[0]} ")
        for before, now in pairwise(shown)
    ]
    adds = sum(0 < count < len(lines) for count, lines in zip(repeated, shown, strict=True))
    if (adds + sum(grows)) * 4 < len(cues):
        return cues
    return [
        replace(cue, lines=cue.lines[count:])
        for cue, count, is_outgrown in zip(cues, repeated, [*grows, False], strict=False)
        if not is_outgrown and cue.lines[count:]
    ]


def _overlap(before: list[str], now: list[str]) -> int:
    return next((n for n in (3, 2, 1) if n <= len(now) and before[-n:] == now[:n]), 0)


def _pieces(cues: list[_Cue]) -> Iterator[tuple[Turn, bool]]:
    """Each line's words with their speaker, and whether another voice begins there."""
    _take_names_above(cues)
    names = _names_in_front(cues)
    # A tool that names nearly every cue leaves out only a name that it does not know.
    named = [
        bool(cue.speaker or _VOICE.search(cue.lines[0]) or _label(cue.lines[0], names))
        for cue in cues
    ]
    names_each = sum(named) > 0.8 * len(cues)
    speaker, ended = None, timedelta()
    for cue in cues:
        is_voiced = any(map(_VOICE.search, cue.lines))
        if cue.speaker or names_each or is_voiced or cue.start - ended > _PAUSE:
            speaker = cue.speaker
        ended = cue.end
        for line in cue.lines:
            before, *voiced = (_plain(part or "") for part in _VOICE.split(line))
            other = _OTHER_VOICE.match(before)
            if not (is_voiced or cue.speaker) and (label := _label(before, names)):
                speaker, before, other = label.name, label.said, None
            elif other and not (is_voiced or cue.speaker):
                speaker, before = None, before[other.end() :]
            is_sound = bool(re.fullmatch(r"\[[^\[\]]*\]", before)) and not is_voiced
            said = [(None if is_sound else speaker, before)]
            said += zip(voiced[::2], voiced[1::2], strict=True)
            speaker = said[-1][0] if voiced else speaker
            for name, text in said:
                if text:
                    known = name if name and not labels.is_nobody(name) else None
                    yield Turn(text, known, cue.start), bool(other and not speaker)


def _take_names_above(cues: list[_Cue]) -> None:
    """Meet, and Teams in its older docx files, give the name a line of its own."""
    firsts = [_plain(cue.lines[0]) if len(cue.lines) > 1 else "" for cue in cues]
    names = [found[1] if (found := _NAME_IN_BRACKETS.fullmatch(x)) else x for x in firsts]
    counts = Counter(names)
    is_name = [
        bool(name)
        and name[-1] not in ".,!?"
        and ":" not in name
        and "[" not in name
        and not _SOUND.fullmatch(name)
        and may_speak(name, counts[name])
        and not _VOICE.search(cue.lines[0])
        for name, cue in zip(names, cues, strict=True)
    ]
    names_each = sum(is_name) > 0.8 * len(cues) and (len(counts) < len(cues) or _are_full(names))
    for cue, first, name, fits in zip(cues, firsts, names, is_name, strict=True):
        if fits and (names_each or (first != name and not name.islower())):
            cue.speaker, cue.lines = name, cue.lines[1:]


def _are_full(names: list[str]) -> bool:
    return all(" " in name for name in names)


def _names_in_front(cues: list[_Cue]) -> set[str]:
    """A name that comes once counts where nearly every cue has one, or it looks like the rest."""
    lines = [_plain(line) for cue in cues for line in cue.lines if not _VOICE.search(line)]
    found = [label for line in lines if (label := _any_label(line))]
    counts = Counter(label.name for label in found)
    opening = {label.name for cue in cues if (label := _any_label(_plain(cue.lines[0])))}
    sure = [label for label in found if counts[label.name] > 1 and may_speak(label.name, 2)]
    style = Style(sure, " ".join(lines))
    names_each = len(found) >= 0.8 * len(cues)
    return {label.name for label in sure} | {
        label.name
        for label in found
        if (names_each and label.name in opening and may_speak(label.name, 2))
        or (
            labels.is_name(label.name)
            and style.fits(label)
            and (sure or len(found) * 4 > len(cues))
        )
    }


def _any_label(line: str) -> Label | None:
    other = _OTHER_VOICE.match(line)
    label = labels.label_of(line[other.end() :] if other else line)
    is_sound = label and label.bracketed and (not label.said or _SOUND.fullmatch(label.name))
    return None if is_sound else label


def _label(line: str, names: set[str]) -> Label | None:
    label = _any_label(_plain(line))
    return label if label and label.name in names else None


def _plain(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", text)).strip()
