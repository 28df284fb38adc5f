"""Days as people write them. One that can be read two ways is never guessed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Not just any ending, or "Decision 4, 2026" would be a day in December.
_ENDING = r"(?:r?uary?|ch|s|zo|il|[eiy]|ust|t|t?(?:em|o)b(?:er|re))?"
_MONTH = rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)}){_ENDING}\.?"
_FORMS = [
    re.compile(rf"(?:{form})(?!\d)", re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?<!\d){_YEAR}(?:[-/._年]| (?=\d\d \d\d))(?P<month>\d\d?)[-/._ 月](?P<day>\d\d?)",
        rf"(?<![\d#]){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?",
        rf"{_DAY}(?:\.? | of |[-/_])?{_MONTH},?[-/_ ]?{_YEAR}",
        rf"{_DAY}[-/]{_MONTH}[-/](?P<year>\d\d)",
        rf"{_MONTH}[-_ ]{_DAY}(?:, ?|[-_ ]){_YEAR}",
        rf"(?<![\d.])(?P<one>\d\d?)(?P<gap>[-/._])(?P<other>\d\d?)(?P=gap){_YEAR}",
        r"(?<![\d/])(?P<one>\d\d?)/(?P<other>\d\d?)/(?P<year>\d\d)(?!/)",
    )
]
_DAYS_OF_MONTHS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (rf"{_DAY}(?:\.? | of ){_MONTH}(?![a-z])", rf"{_MONTH} {_DAY}(?!\w|[.,]\d)")
]


@dataclass(frozen=True)
class WrittenDate:
    text: str
    start: int
    days: frozenset[date]
    """Two for 03/04/2026."""

    @property
    def day(self) -> date | None:
        return min(self.days) if len(self.days) == 1 else None


def first_in(text: str) -> WrittenDate | None:
    found = (match for form in _FORMS for match in form.finditer(text))
    written = (WrittenDate(match[0], match.start(), frozenset(_days(match))) for match in found)
    return min((each for each in written if each.days), key=lambda each: each.start, default=None)


def day_in(text: str) -> date | None:
    """The first date in a text, if it can be read only one way."""
    written = first_in(text)
    return written.day if written else None


def _days(match: re.Match[str]) -> Iterator[date]:
    parts = match.groupdict()
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2)
    if "one" in parts:
        orders = [(parts["one"], parts["other"]), (parts["other"], parts["one"])]
    else:
        orders = [(parts["month"], parts["day"])]
    for month, day in orders:
        number = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
        with suppress(ValueError):
            yield date(year, number, int(day))


def days_of_months(text: str) -> dict[tuple[int, int], str]:
    """Each month and day that is named, with or without a year. "4 may fail" names none."""
    return {
        (_MONTHS.index(found["month"].lower()) + 1, int(found["day"])): found[0].rstrip(".")
        for form in _DAYS_OF_MONTHS
        for found in form.finditer(text)
        if found["month"] != "may"
    }
