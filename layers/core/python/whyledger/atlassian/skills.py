"""What every Atlassian operation answers with: its result, or why it failed."""

from typing import Generic, Literal, TypeVar

from whyledger.deferred import DeferredModel
from whyledger.errors import WhyLedgerError

T = TypeVar("T")
Outcome = Literal["refused", "resend", "unknown"]


class SiteFailure(DeferredModel):
    """Why a call did not succeed. Only after `unknown` may the site have changed."""

    outcome: Outcome
    code: str
    cause: str
    retry_after: int | None = None


class SiteError(WhyLedgerError):
    """A `SiteFailure` on its way up the stack; between processes it travels in a `Reply`."""

    def __init__(
        self, outcome: Outcome, code: str, cause: str, retry_after: int | None = None
    ) -> None:
        super().__init__(cause, code=code)
        self.failure = SiteFailure(outcome=outcome, code=code, cause=cause, retry_after=retry_after)


class Reply(DeferredModel, Generic[T]):
    result: T | SiteFailure


class Lookup(DeferredModel, Generic[T]):
    """A search that worked, whether or not it found anything."""

    found: T | None
