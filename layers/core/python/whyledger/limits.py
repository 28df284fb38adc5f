"""The stated limits on input, and the text types that enforce them."""

import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator, StringConstraints, TypeAdapter

REQUEST_BYTES = 5 * 1024 * 1024
ANSWER_BYTES = 5_000_000
MESSAGE_CHARS = 32_000
SUMMARY_CHARS = 2_000
TITLE_CHARS = 255
ARTIFACT_CHARS = 500_000
IMPORT_TURNS = 1_000
FILE_BYTES = 25 * 1024 * 1024
UNPACKED_BYTES = 200 * 1024 * 1024
PART_BYTES = 3 * 1024 * 1024
SOURCE_TURNS = 20_000
BACKLOG_STORIES = 500
REJECTED_OPTIONS = 50
TOP_K = 50
PASSAGE_CHARS = 6_000
MOST_PASSAGE_CHARS = 32_000
QUEUED_TURNS = 20

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile(
    r"(?P<space>[\v\f\r\x85])"
    # A terminal's colour and title codes, and what overrides the direction of text.
    r"|(?P<unseen>\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\u202a-\u202e\u2066-\u2069])"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
)


def without_controls(text: str, replacement: str = "\ufffd") -> str:
    """Tabs and newlines stay. Word's line and page breaks become spaces."""
    return _CONTROL.sub(lambda c: " " if c["space"] else "" if c["unseen"] else replacement, text)


def storable(text: str) -> str:
    """Refuse what Postgres cannot hold, rather than drop it."""
    if found := _UNSTORABLE.search(text):
        what = "a NUL character" if found.group() == "\x00" else "half a surrogate pair"
        raise ValueError(f"the text holds {what}; remove it")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("the text is blank")
    return text


def one_line(text: str) -> str:
    return " ".join(without_controls(text, "").split())


def storable_json(value: Any) -> Any:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    storable(text.replace("\\\\", "").replace("\\u0000", "\x00"))
    return value


_STORABLE = AfterValidator(storable)
_NOT_BLANK = AfterValidator(_not_blank)

Text = Annotated[str, StringConstraints(max_length=MESSAGE_CHARS), _STORABLE]
Message = Annotated[Text, _NOT_BLANK]
Summary = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=SUMMARY_CHARS), _STORABLE, _NOT_BLANK
]
Title = Annotated[
    str, StringConstraints(max_length=TITLE_CHARS), _STORABLE, AfterValidator(one_line), _NOT_BLANK
]
Content = Annotated[str, StringConstraints(max_length=ARTIFACT_CHARS), _STORABLE, _NOT_BLANK]
CONTENT: TypeAdapter[str] = TypeAdapter(Content, config={"defer_build": True})
