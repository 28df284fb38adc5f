"""The stretch of time that a query asks about: "on 3 May", "in Q2 2026", "last week"."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from whyledger.search.words import fold

# Not from `calendar`, whose names follow the machine's locale.
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NAMES = _MONTHS.split()
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTH_NAMES, 1)}

_MONTH = rf"(?P<month>{'|'.join([*_MONTH_NAMES, *_MONTH_NUMBERS, 'sept'])})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
# Alone, a month or a year needs a preposition: it may be a verb, or a number.
_DURING = r"(?:in|during|of|early|mid|late|last|this)[ -]"
_DATES = [
    re.compile(rf"\b{form}")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)-{_DAY}",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"{_DURING}{_MONTH}",
        rf"{_DURING}q(?P<quarter>[1-4])\b(?: {_YEAR})?",
        rf"{_DURING}{_YEAR}",
    )
]
_RELATIVE = re.compile(r"\b(?:today|yesterday|(?P<which>this|last) (?P<unit>week|month|year))\b")
# "Moved to 3 May" and "due by June" say what was discussed, not when.
_DEADLINE = re.compile(r"\b(?:to|by|until|till|for|due) (?:the )?$")


@dataclass(frozen=True)
class Period:
    """Spans of whole days in the installation's zone: one for each year, if the query gave none."""

    spans: tuple[tuple[datetime, datetime], ...]
    wording: str


def period_in(query: str, now: datetime, years: range) -> Period | None:
    """`years` are those that a date without a year may mean."""
    text = " ".join(fold(query).split())
    for form in _DATES:
        if found := form.search(text):
            if _DEADLINE.search(text, 0, found.start()):
                return None
            parts = found.groupdict()
            meant = [int(parts["year"])] if parts.get("year") else years
            spans = tuple(span for year in meant if (span := _span(year, parts)))
            return Period(spans, found.group()) if spans else None
    if found := _RELATIVE.search(text):
        with suppress(ValueError, OverflowError):  # `now` may be at an end of the calendar
            return Period((_relative_span(found, now.astimezone()),), "")
    return None


def _span(year: int, parts: dict[str, str]) -> tuple[datetime, datetime] | None:
    try:
        if quarter := parts.get("quarter"):
            return _months(year, int(quarter) * 3 - 2, 3)
        if not (written := parts.get("month")):
            return _months(year, 1, 12)
        month = _MONTH_NUMBERS.get(written[:3]) or int(written)
        if not parts.get("day"):
            return _months(year, month, 1)
        day = datetime(year, month, int(parts["day"])).astimezone()
        return day, day + timedelta(days=1)
    except (ValueError, OverflowError):  # no such day, such as 31 June
        return None


def _relative_span(found: re.Match[str], now: datetime) -> tuple[datetime, datetime]:
    back = int(found["which"] == "last" or found.group() == "yesterday")
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    match found["unit"]:
        case "year":
            return _months(now.year - back, 1, 12)
        case "month":
            return _months(now.year, now.month - back, 1)
        case "week":
            monday = today - timedelta(days=today.weekday(), weeks=back)
            return monday, monday + timedelta(weeks=1)
        case _:
            return today - timedelta(days=back), today + timedelta(days=1 - back)


def _months(year: int, first: int, count: int) -> tuple[datetime, datetime]:
    def start(month: int) -> datetime:
        return datetime(year + (month - 1) // 12, (month - 1) % 12 + 1, 1).astimezone()

    return start(first), start(first + count)
