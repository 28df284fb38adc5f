"""Every error that WhyLedger raises on purpose. Each has a stable code and names its cause."""

from typing import Any


class WhyLedgerError(Exception):
    """The root. `detail` is for people; `code` and `extras` are for programs."""

    code = "error"

    def __init__(self, detail: str, *, code: str | None = None, **extras: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code
        self.extras = extras


class NotSignedIn(WhyLedgerError):
    code = "not_signed_in"


class Forbidden(WhyLedgerError):
    code = "forbidden"


class NotFound(WhyLedgerError):
    """Unknown, or another user's: the two are never told apart."""

    code = "not_found"


class Conflict(WhyLedgerError):
    """The wrong state or version. Nothing was changed."""

    code = "wrong_state"


class TooLarge(WhyLedgerError):
    code = "too_large"


class Invalid(WhyLedgerError):
    code = "invalid"


class TooMany(WhyLedgerError):
    code = "too_many"


class Unavailable(WhyLedgerError):
    """Something that WhyLedger needs is away for now; the same call may work later."""

    code = "unavailable"


class ModelFailed(WhyLedgerError):
    """The model timed out, looped, was cut off or gave an answer that cannot be used."""

    code = "model_failed"


class ChildFailed(WhyLedgerError):
    """A child agent reported a failure, or ended without a result."""

    code = "child_failed"


class Overtaken(WhyLedgerError):
    """A newer execution or lease holder has the work, so this one must end quietly."""

    code = "overtaken"


class Misconfigured(WhyLedgerError):
    """A setting or the machine keeps WhyLedger from starting."""

    code = "misconfigured"


def with_details(plain: str, details: str) -> str:
    """What any reader needs, then what an operator does. The page folds the second part away."""
    return f"{plain} Details: {details}"


def without_details(message: str) -> str:
    return message.partition(" Details: ")[0]


def require_version(what: str, seen: int | None, current: int, by: str | None = None) -> None:
    """Whatever approves or overwrites names the version that was seen, unless there is one only.

    `by` is the name of whoever made the current one.
    """
    if seen == current or (seen is None and current <= 1):
        return
    named = "You named no version" if seen is None else f"You acted on version {seen}"
    raise Conflict(
        f"{named}, but {what} is at version {current}{f', by {by}' if by else ''}; look at that "
        "one first, then try again.",
        code="wrong_version",
        current_version=current,
        changed_by_name=by,
    )
