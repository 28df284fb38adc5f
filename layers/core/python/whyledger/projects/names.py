"""Names as a reader sees them, in any script."""

import re
import unicodedata

_JOINERS = "\u200c\u200d"
_UNSEEN = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
# From Arabic to Mongolian are the scripts whose letters a joiner shapes. It joins emoji too.
_JOINED = re.compile("[\u0600-\u0dff\u1780-\u18af\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]{2}")
_FLAG = re.compile("(\U0001f3f4[\U000e0020-\U000e007f]+)")
_VIRAMA = 9
FILE_NAME_CHARS = 60


def visible(name: str) -> str:
    """Without the characters that change nothing in how it looks."""
    pieces = _FLAG.split(name)
    pieces[::2] = (_UNSEEN.sub(_if_it_shapes, piece) for piece in pieces[::2])
    return " ".join("".join(pieces).split())


def _if_it_shapes(found: re.Match[str]) -> str:
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    if found[0] not in _JOINERS or not before:
        return ""
    shapes = unicodedata.combining(before) == _VIRAMA or _JOINED.match(before + after)
    return found[0] if shapes else ""


def for_a_file(title: str) -> str:
    """Its words in their own script, safe on any file system. Empty if it has none."""
    kept = ""
    for each in unicodedata.normalize("NFC", visible(title).lower()):
        is_mark = unicodedata.category(each).startswith("M") or each in _JOINERS
        in_word = each.isalnum() or each == "_" or (is_mark and kept[-1:].strip())
        kept += each if in_word else " "
    return "-".join(kept.split())[:FILE_NAME_CHARS]
