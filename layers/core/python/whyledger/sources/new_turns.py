"""A turn of a meeting or chat, as it is brought in."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from whyledger import limits
from whyledger.deferred import DeferredModel
from whyledger.moments import YEARS


def _placed_in_time(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"give a time between the years {YEARS[0]} and {YEARS[-1]}")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_placed_in_time)]
Name = Annotated[
    str,
    StringConstraints(min_length=1, max_length=limits.TITLE_CHARS),
    AfterValidator(limits.storable),
]


class NewTurn(DeferredModel):
    external_id: Name
    conversation: Name
    speaker: Name | None = None
    text: limits.Message
    timestamp: Moment | None = Field(default=None, description="When it was said; UTC by default.")
    from_agent: bool = Field(default=False, description="An agent's words never become facts.")
