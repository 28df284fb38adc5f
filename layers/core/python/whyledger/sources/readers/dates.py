"""Finding the day on which a meeting was held."""

import re
from datetime import UTC, datetime

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY, _YEAR = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d)"
# Not just any ending, or "Decision 4, 2026" would be a day in December.
_ENDING = r"(?:r?uary?|ch|s|zo|il|[eiy]|ust|t|t?(?:em|o)b(?:er|re))?"
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)}){_ENDING}\.?"
# 01/02/2026 is left out: it is two different days.
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"{_YEAR}[-/._](?P<month>\d\d?)[-/._](?P<day>\d\d?)(?!\d)",
        rf"{_DAY}[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]
_DATE_FIELD = re.compile(r"\W{0,6}(?:NOTE\s+)?(?:date|when|held|recorded)\b", re.IGNORECASE)


def held_at(top: list[str], name: str, *, titled: bool) -> datetime | None:
    """A date in what was said is some other day, so only a field, the title and the name count."""
    title = top[:1] if titled and len(top[0]) <= 100 else []
    for text in [*filter(_DATE_FIELD.match, top), name, *title]:
        for found in filter(None, (pattern.search(text[:300]) for pattern in _DATES)):
            month = found["month"].lower()
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            try:
                return datetime(int(found["year"]), number, int(found["day"]), tzinfo=UTC)
            except ValueError:
                continue
    return None
