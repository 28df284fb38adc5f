"""Days and times as people give them. A time with no zone is in UTC.

Days that people read are those of the installation's zone: the machine's, or `TZ`. A team shares
its logs and updates, so their days do not depend on who asked for them.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field

YEARS = range(1900, 2201)
_LATEST_ZONE = timedelta(hours=14)
_CLOCK_DRIFT = timedelta(minutes=5)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_IN = {"d": 1, "w": 7, "m": 31, "y": 366}
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_MONTHS_IN = {"m": 1, "q": 3, "y": 12}
_SPAN = re.compile(r"([0-9]{1,3}|next|a) ?(d|days?|w|weeks?|m|months?|quarters?|y|years?)")
_AGO = re.compile(r"([0-9]{1,3}|last|past|a) ?(d|days?|w|weeks?|m|months?|y|years?)(?: ago)?")


def day_of(moment: datetime) -> date:
    """Noon in UTC stands for a day with no hour, which is the same day everywhere."""
    in_utc = moment.astimezone(UTC)
    # The zone's rules cannot be applied at the very ends of the calendar.
    is_local = in_utc.time() != time(12) and in_utc.year in YEARS
    return (moment.astimezone() if is_local else in_utc).date()


def current_day() -> date:
    return datetime.now(UTC).astimezone().date()


def as_of(given: object) -> datetime:
    """The moment to look back from. A day means its end, so all that happened on it counts."""
    read = _read(given)
    return read if isinstance(read, datetime) else datetime.combine(read, time.max, UTC)


def past(given: object) -> datetime:
    """When something happened. A day means its noon, which is that day in nearly every zone."""
    read, now = _read(given), datetime.now(UTC)
    if isinstance(read, datetime):
        moment, is_future = read, read > now + _CLOCK_DRIFT
    else:
        moment = datetime.combine(read, time(12), UTC)
        is_future = read > (now + _LATEST_ZONE).date()
    if is_future:
        raise ValueError("that is in the future; give a past day or time")
    return min(moment, now)


def since(given: object, today: date | None = None) -> datetime:
    """The moment to report from. A day means its start, and may be `monday` or `2 weeks`."""
    words = " ".join(str(given).lower().split()).removeprefix("since ").removeprefix("the ")
    today = today or current_day()
    days_back = {"today": 0, "yesterday": 1, "this week": today.weekday()}
    days_back["this month"] = today.day - 1
    for number, name in enumerate(_WEEKDAYS):
        days_back[name] = days_back[f"last {name}"] = (today.weekday() - number) % 7 or 7
    if ago := _AGO.fullmatch(words):
        days_back[words] = (int(ago[1]) if ago[1].isdigit() else 1) * _DAYS_IN[ago[2][0]]
    try:
        read = today - timedelta(days_back[words]) if words in days_back else _read(words)
    except ValueError:
        raise ValueError(
            "give a day such as 2026-01-31 or monday, or a span such as 2 weeks"
        ) from None
    if isinstance(read, datetime):
        return read
    start = datetime.combine(read, time.min, None if read.year in YEARS else UTC).astimezone(UTC)
    # Twelve hours east, midnight is the noon in UTC that stands for the day before.
    return start + timedelta.resolution if start.time() == time(12) else start


def _read(given: object) -> date | datetime:
    text = str(given).strip().upper()
    day_chars = len("2026-01-31")
    try:
        read = date.fromisoformat(text[:day_chars])
        if len(text) > day_chars:
            # An unescaped + in a query string arrives as a space.
            clock = time.fromisoformat(text[day_chars + 1 :].replace(" ", "+"))
            read = datetime.combine(read, clock, clock.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("give a date such as 2026-01-31, or an RFC 3339 time") from None
    return read


def day(given: object) -> date:
    """A day, past or future. Of a time, its day in UTC."""
    read = _read(given)
    if read.year not in YEARS:
        raise ValueError(f"give a day in the years {YEARS[0]} to {YEARS[-1]}")
    return read.date() if isinstance(read, datetime) else read


def ahead(given: str, today: date | None = None) -> date:
    """A day to come, which may be `friday`, `march`, `Q3`, `next quarter` or `in 2 weeks`."""
    words = " ".join(given.lower().split()).rstrip(".")
    words = re.sub(r"^(?:(?:until|till|to|on|in|for|the) )+", "", words)
    today = today or current_day()
    days = {"today": 0, "tomorrow": 1}
    months = {f"q{n + 1}": 3 * n + 1 for n in range(4)}
    for number, name in enumerate(_WEEKDAYS):
        days[name] = (number - today.weekday()) % 7 or 7
    for number, name in enumerate(_MONTHS, 1):
        months[name] = months[name[:3]] = number
    name, _, year = words.removeprefix("next ").partition(" ")
    if name in days and not year:
        return today + timedelta(days[name])
    if name in months and re.fullmatch("(2[01][0-9]{2})?", year):
        return date(int(year or today.year + (months[name] <= today.month)), months[name], 1)
    if span := _SPAN.fullmatch(words):
        count, unit = int(span[1]) if span[1].isdigit() else 1, span[2][0]
        if unit in "dw":
            return today + timedelta(count * _DAYS_IN[unit])
        years, month = divmod(today.month - 1 + count * _MONTHS_IN[unit], 12)
        return day(date(today.year + years, month + 1, min(today.day, 28)))
    try:
        return day(words)
    except ValueError:
        raise ValueError(
            "give a day such as 2027-01-31, march or Q3, or a span such as 2 weeks"
        ) from None


def _in_known_years(given: object) -> datetime:
    moment = past(given)
    if moment.year not in YEARS:
        raise ValueError(f"give a day in the year {YEARS[0]} or later")
    return moment


AsOf = Annotated[
    datetime,
    BeforeValidator(as_of),
    Field(description="A time, or a date for the end of that day in UTC."),
]
Day = Annotated[date, BeforeValidator(day)]
Past = Annotated[
    datetime, BeforeValidator(_in_known_years), Field(description="A past time, or a past day.")
]
Since = Annotated[
    datetime,
    BeforeValidator(lambda given: since(given)),
    Field(description="A time, or a date for the start of that day in the server's zone."),
]
