"""A model's text on its way to the PM: in pieces, and without the note that ends it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import ValidationError
from pydantic_core import from_json

from whyledger.context.records import TurnAnalysis

PIECE_SECONDS = 0.2
"""The first piece goes at once. Each is a row, and the page polls no faster than this."""

_OPENING = "<turn_note>"
_NOTE = re.compile(rf"{_OPENING}(.*?)(?:</turn_note>|\Z)", re.DOTALL)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff\ufffc]")


def visible(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", _NOTE.sub("", text))


def reading_in(text: str) -> TurnAnalysis:
    """A note that is missing or misshapen tells nothing, and never fails the turn."""
    for note in reversed(_NOTE.findall(text)):
        with suppress(ValueError, ValidationError):
            return TurnAnalysis.model_validate(from_json(note.replace("\\u0000", "")))
    return TurnAnalysis()


class Stream:
    def __init__(self, send: Callable[[str, int], bool]) -> None:
        """`send` gets all that is shown so far, and where the new piece starts.

        It says whether the piece was delivered; one that was not goes with the next.
        """
        self._send = send
        self._written = ""
        self._before_call = ""
        self.sent = ""
        self._due = 0.0

    def begin_call(self) -> None:
        self._before_call = self._written

    def forget_call(self) -> None:
        """A call that broke off is made again. What it sent is not sent a second time."""
        self.flush()  # in case this was the last try
        self._written = self._before_call

    def write(self, text: str) -> None:
        self._written += text
        if time.monotonic() >= self._due:
            self.flush()

    def end_paragraph(self) -> None:
        self.flush()
        if self._written and not self._written.endswith("\n\n"):
            self._written += "\n\n"

    def flush(self) -> None:
        shown = visible(self._written)
        start = shown.rfind("<")
        if start >= 0 and _OPENING.startswith(shown[start:]):  # the note may be about to begin
            shown = shown[:start]
        # If a second try says something else, the PM waits for the reply.
        if shown.startswith(self.sent) and shown[len(self.sent) :].strip():
            self.sent = shown if self._send(shown, len(self.sent)) else self.sent
            self._due = time.monotonic() + PIECE_SECONDS
