"""Carry requests to the writers, and keep each item's row one step ahead of the site."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from whyledger.atlassian.skills import Outcome, Reply, SiteError, SiteFailure
from whyledger.delegation.client import Children
from whyledger.delegation.skills import Request, Skill
from whyledger.errors import ChildFailed, Unavailable
from whyledger.publishing.publications import Row, Write

T = TypeVar("T")


def ask(children: Children, skill: Skill[Request, Reply[T]], request: Request) -> T:
    """The skill's result. A writer that is away or crashes is trouble like the site's own."""
    try:
        result = children.call(skill, request).result
    except Unavailable as error:
        raise SiteError("resend", error.code, error.detail) from error
    except ChildFailed as error:
        outcome: Outcome = "unknown" if skill.writes else "resend"
        raise SiteError(outcome, error.code, error.detail) from error
    if isinstance(result, SiteFailure):
        raise SiteError(result.outcome, result.code, result.cause, result.retry_after)
    return result


@dataclass(frozen=True)
class Writer:
    children: Children
    save: Callable[[Row], None]
    """Commits the row, or raises `Overtaken` if this execution no longer has the work."""

    def ask(self, skill: Skill[Request, Reply[T]], request: Request) -> T:
        return ask(self.children, skill, request)

    def write(self, row: Row, write: Write, skill: Skill[Request, Reply[T]], request: Request) -> T:
        """Commit `sending` first, so that a crash at any later point leaves the write in doubt."""
        # Leave to create is good for one request: a second lost answer needs the PM again.
        answer = None if row.answer == "create" else row.answer
        self.save(row.but(state="sending", in_doubt=write, answer=answer))
        try:
            return self.ask(skill, request)
        except SiteError as error:
            if error.failure.outcome != "unknown":
                self.save(row)
            raise
