"""When a source was held: a time, or only a day."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter

from whyledger.moments import YEARS

_DAY_CHARS = len("2026-01-31")
_TIME = TypeAdapter(datetime, config={"defer_build": True})


@dataclass(frozen=True)
class Held:
    at: datetime
    """In the zone where it was held, if that is known."""
    day_only: bool = False

    @classmethod
    def of(cls, given: date | datetime) -> Self:
        """A day means its noon in UTC, as for decisions."""
        if isinstance(given, datetime):
            return cls(given)
        return cls(datetime.combine(given, time(12), UTC), day_only=True)

    @property
    def on(self) -> date:
        return self.at.date()


def _day_or_time(given: object) -> date | datetime:
    """Left to itself, pydantic would take a day for midnight, or midnight for a day."""
    text = str(given).strip()
    try:
        if len(text) <= _DAY_CHARS or text.isdigit():  # never seconds since 1970
            return date.fromisoformat(text)
        moment = _TIME.validate_python(text)
    except ValueError:
        raise ValueError("give a date such as 2026-01-31, or an RFC 3339 time") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _in_known_years(given: date) -> date:
    if given.year not in YEARS:
        raise ValueError(f"give a time between the years {YEARS[0]} and {YEARS[-1]}")
    return given


DayOrTime = Annotated[
    datetime | date,
    BeforeValidator(_day_or_time),
    AfterValidator(_in_known_years),
    Field(description="A day, or a time, in UTC unless it says otherwise."),
]
