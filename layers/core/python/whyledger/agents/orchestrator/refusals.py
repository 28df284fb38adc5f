"""Requests that cannot be met as they stand. They are answered, and do not fail the turn."""

from pydantic import ValidationError

from whyledger.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge, WhyLedgerError

REFUSALS = (Conflict, Forbidden, Invalid, NotFound, TooLarge)


def explain(error: WhyLedgerError | ValidationError) -> str:
    if isinstance(error, WhyLedgerError):
        return error.detail
    first = error.errors(include_input=False)[0]
    # A position in a list names nothing, so the list's own name is taken.
    what = next((each for each in reversed(first["loc"]) if isinstance(each, str)), "text")
    if first["loc"] and what != first["loc"][-1]:
        what = f"item {int(first['loc'][-1]) + 1} of the {what}"
    if first["type"] == "string_too_long":
        return f"The {what} is too long: at most {first['ctx']['max_length']:,} characters."
    return f"The {what} is not valid: {first['msg'].removeprefix('Value error, ')}."
