"""Reading meeting notes and transcripts: WebVTT, `Name: text` lines, and Markdown."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from whyledger import limits
from whyledger.errors import Invalid
from whyledger.search import wording
from whyledger.sources.new_turns import YEARS, FileTurn, NewTurn
from whyledger.sources.readers import captions, dates, dialogue
from whyledger.sources.readers.dialogue import Said

Format = Literal["captions", "dialogue", "notes"]

TURN_CHARS = 2_000
_TOP_LINES = 10


@dataclass(frozen=True)
class Transcript:
    format: Format
    conversation: str
    held_at: datetime | None
    passages: list[Said]

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(said.speaker for said in self.passages if said.speaker))

    def turns(self) -> list[NewTurn]:
        """An id follows from the words, so a file imported again adds only what is new in it."""
        seen: Counter[tuple[str | None, str]] = Counter()
        turns: list[NewTurn] = []
        for said in self.passages:
            words = said.speaker and wording.plain(said.speaker), wording.plain(said.text)
            seen[words] += 1
            meeting = wording.plain(self.conversation)
            turns.append(
                FileTurn(
                    external_id=str(wording.identity(None, meeting, *words, seen[words])),
                    conversation=self.conversation,
                    speaker=said.speaker,
                    text=said.text,
                    timestamp=self.held_at and self.held_at + said.after,
                )
            )
        return turns


def read(name: str, text: str, held_at: datetime | None = None) -> Transcript:
    """The format is told from the text. `held_at` defaults to a date at its top or in its name."""
    try:
        limits.storable(name + text)
    except ValueError:
        raise Invalid("This is not a text file; save it as UTF-8 text.") from None
    text = text.removeprefix("\ufeff").replace("\N{NO-BREAK SPACE}", " ")
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text)]
    top = [line for line in lines if line][:_TOP_LINES]
    if captions.recognises(top, lines):
        format: Format = "captions"
        found = captions.read(lines)
    else:
        lines = dialogue.headers_as_labels(lines)
        speakers = dialogue.speakers_in(lines)
        format = "dialogue" if speakers else "notes"
        found = list(dialogue.paragraphs(lines, speakers))
    pieces = [
        replace(said, text=piece)
        for said in found
        for piece in (
            textwrap.wrap(said.text, TURN_CHARS) if len(said.text) > TURN_CHARS else [said.text]
        )
        if piece.strip()
    ]
    if not pieces:
        raise Invalid("This file has no text to import.")
    stem = re.sub(r"\.(?:vtt|srt|txt|md|markdown)$", "", name, flags=re.IGNORECASE)[:200] or "Notes"
    titled = format != "dialogue" or not pieces[0].speaker
    held_at = held_at or dates.held_at(top, stem, titled=titled)
    if held_at and (held_at + max(said.after for said in pieces)).year not in YEARS:
        raise Invalid(f"With that date, the meeting would end after the year {YEARS[-1]}.")
    # Next week's stand-up has the same file name, and is another meeting.
    day = f"{held_at:%Y-%m-%d}" if held_at else ""
    return Transcript(format, stem if day in stem else f"{stem} {day}", held_at, pieces)
