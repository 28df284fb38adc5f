"""What is typed around a line's words: emoji, numbering, quotation marks and dashes.

Text arrives with its white space collapsed, and every pattern must take linear time on it.
"""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


DASH = "[-‐‑–—]"
_ORNAMENT = pattern(r"(?:\d\ufe0f?\u20e3|:[a-z0-9_]{2,30}: |[^\w\[(<{])*")
_NUMBERING = pattern(
    r"(?:(\d{1,4}(?:\.\d{1,4}){1,3})[.):]?|(\d{1,4}(?:[a-z](?=[.)]))?)[.):]) (?:[-–—] )?"
)
_QUOTED = pattern(r'["“]([^"“”]+)["”]')


def bare(text: str) -> str:
    """Without the emoji, bullet or quotation mark in front."""
    return text[found.end() :] if (found := _ORNAMENT.match(text)) else text


def unquoted(text: str) -> str:
    return found[1] if (found := _QUOTED.fullmatch(text)) else text


def unnumbered(text: str) -> tuple[str, str]:
    """The text, and the "2" or "2.1" that it began with."""
    text = bare(text)
    found = _NUMBERING.match(text)
    return (bare(text[found.end() :]), found[1] or found[2]) if found else (text, "")
