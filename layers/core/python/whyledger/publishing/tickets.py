"""What is remembered of a Jira issue besides its text."""

from typing import Any, Self

from whyledger.atlassian.issue_skills import Transition
from whyledger.deferred import DeferredModel


class Stated(DeferredModel):
    """An item's labels and priority, as the document words them."""

    labels: list[str] = []
    priority: str | None = None


class Follows(DeferredModel):
    """A started issue as it stood: the one that a follow-up follows, or a comment is for."""

    key: str
    version: int | None
    """The version whose text that issue has."""
    lines: list[str]
    """A hash of each line that it had in Jira."""


class Removal(DeferredModel):
    """How the issue stood when it was last read, since its story left the document."""

    status: str
    was_open: bool
    done: bool
    transitions: list[Transition] = []
    """Those that would close it."""
    times_sent: int = 0


class Ticket(DeferredModel):
    stated: Stated | None = None
    """As last dealt with. None for an issue that release 0.2.0 wrote."""
    own_labels: list[str] = []
    """Only these are ever taken off the issue."""
    priority: str | None = None
    """Jira's name for the priority that was last set or seen."""
    links: list[str] = []
    """The issue links that were last dealt with."""
    own_links: list[str] = []
    """Only these are ever deleted."""
    adopted_blockers: list[str] = []
    """The items that blocked it when it was adopted. Those links follow the document too."""
    told: int | None = None
    """The version that a comment described, while the issue still has an earlier text."""
    follows: Follows | None = None
    removal: Removal | None = None
    transition: Transition | None = None
    """The PM's choice for closing or reopening it."""

    def for_another(self) -> Self:
        """What still holds once another story has taken the issue over."""
        return self.but(told=None, follows=None)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)
