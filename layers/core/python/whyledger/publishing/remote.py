"""How a published page or issue stands on its site, as the latest sync found it."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from whyledger.atlassian.issue_read_skills import Category
from whyledger.deferred import DeferredModel

RemoteState = Literal["same", "edited", "archived", "gone"]


class Remote(DeferredModel):
    state: RemoteState | None = Field(
        None,
        description="`same` as it was last sent or pulled. `gone` is deleted, or hidden from the "
        "account that looked. Null if no check has succeeded.",
    )
    status: str | None = Field(None, description="An issue's, in the site's own words.")
    category: Category | None = None
    assignee: str | None = None
    added: list[str] = Field(
        [], description="Of an epic: the keys of the issues under it that no document here has."
    )
    checked_at: datetime | None = Field(None, description="When the rest was last found true.")
    error: str | None = Field(None, description="Why the latest check failed.")

    @property
    def missing(self) -> bool:
        return self.state in ("archived", "gone")


class Changed(DeferredModel):
    """How many of an artifact's pages or issues are no longer as they were sent."""

    is_page: bool = False
    edited: int = 0
    archived: int = 0
    gone: int = 0
    failed: int = 0
    """Those whose latest check failed."""

    def text(self) -> str:
        """Empty if nothing has changed."""
        counts = {"edited": self.edited, "archived": self.archived, "deleted or hidden": self.gone}
        if self.is_page:
            return "".join(f"The page was {how} in Confluence" for how, n in counts.items() if n)
        told = [f"{n} issue{'s' * (n > 1)} {how}" for how, n in counts.items() if n]
        return f"{', '.join(told)} in Jira" if told else ""


class Progress(DeferredModel):
    """How many issues are at each stage. Archived and deleted ones do not count."""

    not_started: int = 0
    in_progress: int = 0
    done: int = 0
    unchecked: int = 0

    @classmethod
    def of(cls, remotes: Iterable[Remote | None]) -> Self:
        found = (each or Remote() for each in remotes)
        return cls.model_validate(
            Counter(x.category or "unchecked" for x in found if not x.missing)
        )

    def text(self) -> str:
        counts = [f"{n} {name.replace('_', ' ')}" for name, n in vars(self).items() if n]
        return ", ".join(counts) or "no issues"
