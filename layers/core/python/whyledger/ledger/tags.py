"""Tags, which say which documents cover a decision. `#Dunning` and `dunning` are one tag."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

from whyledger.limits import Title

MOST = 20
CHARS = 50

_LEADING = re.compile(r"\s*#(?P<word>\w[^\s#,;:]*)[,;:]?")
_NUMBER = re.compile(r"[\d\W]+")


def tag(given: str) -> str:
    """In lower case, with no `#`, and with hyphens for what would end it in a command."""
    words = re.findall(r"[^\s#,;:]+", unicodedata.normalize("NFKC", given).lower())
    word = "-".join(words).rstrip(".!?")
    if not re.match(r"\w", word):
        raise ValueError("a tag begins with a letter or a digit")
    if len(word) > CHARS:
        raise ValueError(f"a tag has at most {CHARS} characters")
    return word


def split(text: str) -> tuple[list[str], str]:
    """The `#words` that begin a text, and the rest. A number, as in `#1 priority`, is no tag.

    The words are as typed: `Tags` checks them and gives them their usual form.
    """
    found = []
    while (leading := _LEADING.match(text)) and not _NUMBER.fullmatch(leading["word"]):
        found.append(leading["word"])
        text = text[leading.end() :]
    return found, text.strip()


Tags = Annotated[
    list[Annotated[Title, AfterValidator(tag)]],
    Field(max_length=MOST),
    AfterValidator(lambda given: list(dict.fromkeys(given))),
]
