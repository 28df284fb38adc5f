"""The stated limits on input, and the text types that enforce them."""

import json
import re
from typing import Annotated, Any

from pydantic import AfterValidator, StringConstraints, TypeAdapter

REQUEST_BYTES = 5 * 1024 * 1024
MESSAGE_CHARS = 32_000
SUMMARY_CHARS = 2_000
TITLE_CHARS = 255
ARTIFACT_CHARS = 500_000
IMPORT_TURNS = 1_000
BACKLOG_STORIES = 500
REJECTED_OPTIONS = 50
TOP_K = 50
QUEUED_TURNS = 20

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# A terminal's colour and title codes, and any other control character that is not white space.
_ESCAPE_CODE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|(?!\s)[\x00-\x1f\x7f-\x9f]"
)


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


def _one_line(text: str) -> str:
    return " ".join(_ESCAPE_CODE.sub("", text).split())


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
    str, StringConstraints(max_length=TITLE_CHARS), _STORABLE, AfterValidator(_one_line), _NOT_BLANK
]
Content = Annotated[str, StringConstraints(max_length=ARTIFACT_CHARS), _STORABLE, _NOT_BLANK]
CONTENT: TypeAdapter[str] = TypeAdapter(Content)
