"""The short references of a project: decision `D-7`, question `Q-2` and source `S-3`.

Where a reference is expected, `d7` and `D 7` are read too. In running text only `D-7` is one,
because "D7 retention", "Q2" and "S3" mean something else there. Nor is one with an en dash, which
is how a document names a decision without resting on it.
"""

import re
from typing import Literal

Letter = Literal["D", "Q", "S"]

_HYPHEN = "[-‐‑]"
_NUMBER = "[0-9]{1,9}"
_TYPED = re.compile(
    rf"[\[(]?(?P<letter>[a-z])(?:(?P<hyphen>{_HYPHEN}|–)| ?)(?P<number>{_NUMBER})[\])]?[.?]?"
    r"(?![^\s:,;—])",
    re.IGNORECASE,
)
_JOINERS = " \t\r\n\u00a0,;:—–"
# An address is matched too, so that a reference inside one is passed over.
_IN_TEXT = re.compile(
    r"(?<![\w.-])(?:[a-z]{2,10}://|www\.|mailto:|[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[a-z]{2,24}/)\S*"
    rf"|(?<!\w)(?<![^\W\d][-‐‑])(?P<letter>[a-z])(?P<hyphen>{_HYPHEN})?"
    rf"(?P<number>{_NUMBER})(?!\w)",
    re.IGNORECASE,
)


def ref(letter: Letter, number: int) -> str:
    return f"{letter}-{number}"


def pattern(letter: Letter) -> str:
    """A regular expression for one reference, with no group, to put inside a larger one."""
    return f"(?i:{letter}){_HYPHEN}{_NUMBER}"


def number_of(letter: Letter, text: str) -> int | None:
    """The number of a text that is one reference and nothing else."""
    found = _typed(letter, text.strip())
    return int(found["number"]) if found and found.end() == len(found.string) else None


def number_in(known: str) -> int:
    """The number of a reference that `ref` wrote."""
    return int(known.partition("-")[2])


def split(letter: Letter, text: str, *, optional: bool = False) -> tuple[str | None, str]:
    """A leading reference such as `d7:` in its usual form, `D-7`, and what follows it.

    Where one is `optional`, it needs its hyphen unless it stands alone.
    """
    found = _typed(letter, text)
    if found is None:
        return None, text
    rest = text[found.end() :].lstrip(_JOINERS).removeprefix("- ").strip()
    if optional and rest and not found["hyphen"]:
        return None, text
    return ref(letter, int(found["number"])), rest


def numbers(letter: Letter, text: str, *, loosely: bool = False) -> list[int]:
    """Of the references in running text, outside addresses, in order and with repeats.

    `loosely` takes `d7` too, for a search, where a wrong guess costs nothing.
    """
    found = (each for each in _IN_TEXT.finditer(text) if loosely or each["hyphen"])
    return [int(each["number"]) for each in found if (each["letter"] or "").upper() == letter]


def find(letter: Letter, text: str, *, loosely: bool = False) -> list[str]:
    """As `numbers`, in their usual form."""
    return [ref(letter, number) for number in numbers(letter, text, loosely=loosely)]


def _typed(letter: Letter, text: str) -> re.Match[str] | None:
    found = _TYPED.match(text)
    return found if found and found["letter"].upper() == letter else None
