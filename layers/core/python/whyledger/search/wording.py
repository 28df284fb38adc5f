"""Comparing texts: the same statement, a true quotation, the same subject."""

import re
from datetime import date, timedelta
from itertools import pairwise
from uuid import NAMESPACE_OID, UUID, uuid5

from whyledger.search.words import fold, key_terms

# Signs that change what a number means are kept: "< 5 %" is not "> 5 €".
_MEANINGFUL = re.compile(r"[\w\u0900-\u0dff\u0e00-\u0eff]+|[<>=≤≥+#%$€£¥]|(?<!\w)-(?=\d)")
_RECALLED = re.compile(r"<memory\b.*?(?:</memory>|\Z)", re.DOTALL)
_SENTENCE_GAP = re.compile(r"[.!?]\s+(?=\S)|[。！？\n](?=\S)")
_DAYS_AWAY = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "the day after tomorrow": 2,
    "tomorrow": 1,
}
_RELATIVE_DAY = re.compile(
    rf"\b(?:{'|'.join(_DAYS_AWAY)}|(?P<count>[0-9]{{1,3}}) days ago)\b(?!['’]| \([0-9]{{4}}-)",
    re.IGNORECASE | re.ASCII,
)


def plain(text: str) -> str:
    """Without letter case, accents, punctuation or extra space."""
    return " ".join(_MEANINGFUL.findall(fold(text))) or text.strip()


def fingerprint(project_id: UUID | None, text: str) -> UUID:
    """Equal for two spellings of one statement in one project, and holding none of its text."""
    return identity(project_id, "text", plain(text))


def identity(project_id: UUID | None, *parts: object) -> UUID:
    """An id that the same work arrives at again, which is what makes it safe to repeat."""
    return uuid5(project_id or NAMESPACE_OID, "\x1f".join(map(str, parts)))


def coverage(query: str, text: str) -> float:
    """The share of the query's telling words that the text has."""
    wanted = set(key_terms(query))
    return len(wanted & set(key_terms(text))) / len(wanted) if wanted else 0


def same_subject(one: str, other: str) -> bool:
    return max(coverage(one, other), coverage(other, one)) >= 1 / 3


def shortened(text: str, limit: int, query: str) -> str:
    """At most `limit` characters: from the sentence that best matches the query."""
    if len(text) <= limit:
        return text
    starts = [0, *(found.end() for found in _SENTENCE_GAP.finditer(text))]
    sentences = pairwise([*starts, len(text)])
    start, _ = max(sentences, key=lambda span: coverage(query, text[slice(*span)]))
    kept = f"…{text[start:]}" if start else text
    return kept if len(kept) <= limit else f"{kept[: limit - 1]}…"


def without_recalled(text: str) -> str:
    """The text less any block that memory itself rendered."""
    return _RECALLED.sub("", text)


def with_dates(text: str, said_on: date | None) -> str:
    """Put the date after "yesterday" and its like, read against the day when it was said."""
    if said_on is None:
        return text

    def dated(found: re.Match[str]) -> str:
        days = -int(found["count"]) if found["count"] else _DAYS_AWAY[found[0].lower()]
        return f"{found[0]} ({said_on + timedelta(days)})"

    return _RELATIVE_DAY.sub(dated, text)
