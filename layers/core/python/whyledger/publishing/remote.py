"""How a published page or issue stands on its site, as the latest sync found it."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from whyledger.deferred import DeferredModel

RemoteState = Literal["same", "edited", "archived", "gone"]
Category = Literal["not_started", "in_progress", "done"]


class Remote(DeferredModel):
    state: RemoteState | None = Field(
        None,
        description="`same` as it was last sent or pulled. `gone` is deleted, or hidden from the "
        "account that looked. Null if no check has succeeded.",
    )
    status: str | None = Field(None, description="An issue's, in the site's own words.")
    category: Category | None = None
    assignee: str | None = None
    checked_at: datetime | None = Field(None, description="When the rest was last found true.")
    error: str | None = Field(None, description="Why the latest check failed.")

    @property
    def missing(self) -> bool:
        return self.state in ("archived", "gone")
