"""Reading WebVTT and SubRip captions."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from whyledger.errors import Invalid
from whyledger.sources.readers.dialogue import Said, is_name, label_of

_MERGED_CHARS = 500

_CLOCK = r"(?:(\d{1,3}):)?(\d{1,2}):(\d\d)(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"{_CLOCK}\s*-->\s*\d+:\d[\d:.,]*(?:\s.*)?", re.ASCII)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,80})?\s([^<>]{1,200})>", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:[vcibu]|ruby|rt|lang|font)\b[^<>]{0,200}>|<\d[\d:.]{0,12}>", re.I)
# Only whole entities: `html.unescape` alone would turn a link's "&copy=2" into "©=2".
_ENTITY = re.compile(r"&#?\w{1,32};")
_NOT_A_CUE = re.compile(r"(?:(?i:WEBVTT)|NOTE|STYLE|REGION)(?:\s|$)")


def recognises(top: list[str], lines: list[str]) -> bool:
    """Notes too may have a line that starts with "WebVTT", so that alone does not settle it."""
    if top[:1] == ["WEBVTT"] or any(map(_TIMING.fullmatch, top)):
        return True
    named = any(line.upper().startswith("WEBVTT") for line in top)
    return named and any(line[:1].isdigit() and "-->" in line for line in lines)


def read(lines: list[str]) -> list[Said]:
    """Captions cut sentences wherever the screen was full, so a speaker's cues are joined."""
    merged: list[Said] = []
    for cue in filter(lambda cue: cue.text, _cues(lines)):
        last = merged[-1] if merged else None
        if last and last.speaker == cue.speaker and len(last.text) < _MERGED_CHARS:
            merged[-1] = replace(last, text=f"{last.text} {cue.text}")
        else:
            merged.append(cue)
    return merged


def _cues(lines: list[str]) -> Iterator[Said]:
    after = timedelta()
    speaker: str | None = None
    aside = False
    for number, line in enumerate(lines):
        opens_block = number == 0 or not lines[number - 1]
        # A cue's id opens its block; a number is one even where blank lines are amiss.
        reach = (1 + opens_block) if line.isdigit() else int(opens_block)
        is_id = any(_TIMING.fullmatch(each) for each in lines[number + 1 : number + 1 + reach])
        if timing := _TIMING.fullmatch(line):
            hours, minutes, seconds = (int(part or 0) for part in timing.groups())
            after = timedelta(hours=hours, minutes=minutes, seconds=seconds)
            speaker, aside = None, False
        elif "-->" in line and not aside and (opens_block or line[:1].isdigit()):
            raise Invalid(
                f"Line {number + 1} is not a cue's timing, such as 00:01:02.000 --> 00:01:05.000."
            )
        elif opens_block and _NOT_A_CUE.match(line):
            aside = True
        elif not line:
            aside = False
        elif not (aside or is_id):
            voices = list(_voices(line, speaker))
            yield from (Said(name, text, after) for name, text in voices)
            speaker = voices[-1][0]


def _voices(line: str, speaker: str | None) -> Iterator[tuple[str | None, str]]:
    """Who says what in one line of a cue: by voice tags, or else by a name in front."""
    before, *voiced = (_plain(part) for part in _VOICE.split(line))
    label = None if speaker else label_of(before)
    yield label if label and is_name(label[0]) else (speaker, before)
    for name, text in zip(voiced[::2], voiced[1::2], strict=True):
        yield name or None, text


def _plain(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", text)).strip()
