"""What a reader makes of a file."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from whyledger import limits
from whyledger.errors import TooLarge

Kind = Literal["meeting", "notes", "document", "decision_record", "backlog"]
Format = Literal["captions", "dialogue", "notes", "table"]

TURN_CHARS = 2_000


@dataclass(frozen=True)
class Turn:
    """What one speaker said, or one paragraph, list item or table row."""

    text: str
    speaker: str | None = None
    after: timedelta | None = None
    """How long after the start it was said, if the file tells."""
    heading: str | None = None
    """The nearest heading above it. The first turn under a heading also begins with its words."""


@dataclass(frozen=True)
class Reading:
    title: str
    kind: Kind
    format: Format
    held_at: datetime | None
    day_only: bool
    """No hour is known, so `held_at` is noon in UTC."""
    turns: tuple[Turn, ...]
    markdown: str
    """The whole text. Markdown is as it was given, front matter and comments included."""
    warnings: tuple[str, ...] = ()
    in_force: bool = True
    """False for a decision record that is superseded, deprecated or rejected."""
    date_warnings: tuple[str, ...] = ()
    """Those of the `warnings` that lapse once it has a date."""

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns if turn.speaker))


def require_few_turns(count: int) -> None:
    if count > limits.SOURCE_TURNS:
        raise TooLarge(
            f"This file has more than {limits.SOURCE_TURNS:,} turns, paragraphs or rows; split it."
        )
